package dev.edgewise.algorithms.ondisc.plus;

public final class Tune {
  public static double get(String n, double d) {
    return Double.parseDouble(System.getProperty(n, "" + d));
  }
}
