package dev.edgewise.learning.uplink;

import java.util.List;

/** Decides for all the picos under one macro station. */
public interface Cell {
  /** Takes a report from each pico, once a slot, and returns their grants in the same order. */
  List<Grant> decide(List<Report> reports);
}
