package dev.edgewise.learning.uplink;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;

/** Gives the permits afresh in every slot, to the picos with the largest advantages in it. */
public final class SynchronousCell implements Cell {
  private final List<Controller> controllers;
  private final int permits;

  public SynchronousCell(List<Controller> controllers, int permits) {
    this.controllers = controllers;
    this.permits = permits;
  }

  @Override
  public List<Grant> decide(List<Report> reports) {
    int picos = controllers.size();
    Offer[] offers = new Offer[picos];
    Arrays.setAll(offers, pico -> controllers.get(pico).offer(reports.get(pico)));
    Integer[] ranked = new Integer[picos];
    Arrays.setAll(ranked, pico -> pico);
    Arrays.sort(ranked, Comparator.comparingDouble(pico -> -offers[pico].advantage()));

    Grant[] grants = new Grant[picos];
    for (int rank = 0; rank < picos; rank++) {
      int pico = ranked[rank];
      boolean permitted = rank < permits;
      // A pico's price is the advantage of the one that it keeps out, or that keeps it out.
      int rival = permitted ? permits : permits - 1;
      double price =
          rival < 0
              ? Double.POSITIVE_INFINITY
              : rival < picos ? offers[ranked[rival]].advantage() : 0;
      grants[pico] = offers[pico].grant(permitted);
      controllers.get(pico).learn(reports.get(pico), price);
    }
    return List.of(grants);
  }
}
