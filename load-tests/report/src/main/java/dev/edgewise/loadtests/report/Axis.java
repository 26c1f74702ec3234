package dev.edgewise.loadtests.report;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.Locale;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;

/** A scale that begins and ends on round numbers, with a few such ticks from one to the other. */
record Axis(List<Double> ticks, boolean logarithmic) {
  private static final int MOST_STEPS = 5;

  /**
   * Covers a range. It is logarithmic only if that is wanted and the range is wide and positive.
   */
  static Axis covering(double least, double most, boolean preferLogarithmic) {
    return preferLogarithmic && least > 0 && most >= 10 * least
        ? powers(least, most)
        : evenSteps(least, most);
  }

  private static Axis powers(double least, double most) {
    long first = (long) Math.floor(Math.log10(least));
    long last = (long) Math.ceil(Math.log10(most));
    long step = (last - first + MOST_STEPS - 1) / MOST_STEPS;
    return new Axis(
        LongStream.iterate(first, power -> power < last + step, power -> power + step)
            .mapToObj(power -> Math.pow(10, (double) power))
            .toList(),
        true);
  }

  private static Axis evenSteps(double least, double most) {
    double rough = (most > least ? most - least : Math.max(1, Math.abs(most))) / MOST_STEPS;
    double power = Math.pow(10, Math.floor(Math.log10(rough)));
    double step =
        DoubleStream.of(1, 2, 5)
            .map(digit -> digit * power)
            .filter(round -> round >= rough)
            .findFirst()
            .orElse(10 * power);
    long first = (long) Math.floor(least / step);
    long last = Math.max(first + 1, (long) Math.ceil(most / step));
    return new Axis(
        LongStream.rangeClosed(first, last).mapToObj(steps -> (double) steps * step).toList(),
        false);
  }

  /** Returns how far along it a value lies, from 0 to 1. */
  double share(double value) {
    double start = scaled(ticks.get(0));
    return (scaled(value) - start) / (scaled(ticks.get(ticks.size() - 1)) - start);
  }

  private double scaled(double value) {
    return logarithmic ? Math.log(value) : value;
  }

  static String figure(double value) {
    return Math.abs(value) >= 1_000
        ? String.format(Locale.ROOT, "%,.0f", value)
        : new BigDecimal(value, new MathContext(4)).stripTrailingZeros().toPlainString();
  }
}
