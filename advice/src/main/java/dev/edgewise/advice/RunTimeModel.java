package dev.edgewise.advice;

import dev.edgewise.learning.advice.Configuration;
import dev.edgewise.learning.advice.internal.GaussianProcess;
import dev.edgewise.learning.advice.internal.GaussianProcess.Belief;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;

/** Forecasts one workload's run times at one input size, from its runs at any sizes. */
public final class RunTimeModel {
  /*
   * A run takes a fixed time plus a part that grows with its input and shrinks with its vCPUs:
   *
   *   log seconds = level + log(1 + size / (knee * vcpus^power))
   *                 + the configuration's own effect + drift + noise
   *
   * The effect is a Gaussian process over configurations. The drift is a random walk over the log
   * size, half of it shared by all configurations, so the doubt grows with the distance from the
   * sizes that have run. Nothing is fitted: every combination of the values below is kept, with its
   * likelihood as its weight, so a few runs give a wide interval and not a confident guess.
   */
  private static final double[] NOISES = {0.02, 0.04, 0.08, 0.2};
  private static final double[] EFFECTS = {0.2, 0.8};
  private static final double[] DRIFTS = {0.1, 0.2, 0.4};
  private static final double[] POWERS = {0, 0.5, 1};
  private static final int KNEES = 16;

  /** In log units: how far beyond the sizes the knee may lie, and the effect's length scale. */
  private static final double KNEE_MARGIN = 3;

  private static final double LENGTH_SCALE = 2;
  private static final double LEVEL_VARIANCE = 400;
  private static final double LEAST_SHARE = 1e-5;

  /** Fitting takes cubic time, so it keeps the cells nearest in size, and of those the cheapest. */
  private static final int MAX_CELLS = 200;

  private record Place(Configuration configuration, double logSize) {}

  /** The completed runs at one place: their mean log seconds, and their squares about it. */
  private record Cell(Place place, int runs, double mean, double squares) {}

  private record Curve(double logKnee, double power) {}

  private record Scales(double noise, double effect, double drift) {}

  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  private record Hypothesis(Curve curve, double[] residuals, double logLikelihood) {}

  private record Fit(Scales scales, GaussianProcess process, List<Hypothesis> hypotheses) {}

  private final double logSize;
  private final List<Cell> cells;
  private final double meanLogVcpus;
  private final List<Fit> fits = new ArrayList<>();
  private final double highestLikelihood;

  public RunTimeModel(List<SizedRun> runs, double size) {
    logSize = Math.log(size);
    cells = cells(runs, logSize);
    meanLogVcpus =
        cells.stream()
            .mapToDouble(cell -> Math.log(cell.place().configuration().vcpus()))
            .average()
            .orElse(0);
    List<Curve> curves = curves();
    for (double noise : cells.isEmpty() ? new double[0] : NOISES) {
      for (double effect : EFFECTS) {
        for (double drift : DRIFTS) {
          fits.add(fit(new Scales(noise, effect, drift), curves));
        }
      }
    }
    highestLikelihood =
        fits.stream()
            .flatMap(fit -> fit.hypotheses().stream())
            .mapToDouble(Hypothesis::logLikelihood)
            .max()
            .orElse(0);
  }

  /** It is empty unless the configuration has completed a run, at any size. */
  public Optional<RunTimeForecast> forecast(Configuration configuration) {
    if (cells.stream().noneMatch(cell -> cell.place().configuration().equals(configuration))) {
      return Optional.empty();
    }
    Place place = new Place(configuration, logSize);
    List<RunTimeForecast.Part> parts = new ArrayList<>();
    for (Fit fit : fits) {
      Scales scales = fit.scales();
      double variance = covariance(place, place, scales) + scales.noise() * scales.noise();
      double[] covariances =
          fit.process()
              .whiten(
                  cells.stream()
                      .mapToDouble(cell -> covariance(place, cell.place(), scales))
                      .toArray());
      for (Hypothesis each : fit.hypotheses()) {
        double share = Math.exp(each.logLikelihood() - highestLikelihood);
        if (share > LEAST_SHARE) {
          Belief prior = new Belief(growth(each.curve(), place), variance);
          parts.add(new RunTimeForecast.Part(share, prior.given(covariances, each.residuals())));
        }
      }
    }
    return Optional.of(new RunTimeForecast(parts));
  }

  private static List<Cell> cells(List<SizedRun> runs, double logSize) {
    Map<Place, List<Double>> logSeconds =
        runs.stream()
            .filter(each -> each.run().completed())
            .collect(
                Collectors.groupingBy(
                    each -> new Place(each.run().configuration(), Math.log(each.size())),
                    LinkedHashMap::new,
                    Collectors.mapping(
                        each -> Math.log(each.run().seconds()), Collectors.toList())));
    List<Cell> cells = new ArrayList<>();
    logSeconds.forEach(
        (place, values) -> {
          double mean = values.stream().mapToDouble(each -> each).average().orElseThrow();
          double squares = values.stream().mapToDouble(each -> Math.pow(each - mean, 2)).sum();
          cells.add(new Cell(place, values.size(), mean, squares));
        });
    return cells.stream()
        .sorted(
            Comparator.<Cell>comparingDouble(cell -> Math.abs(cell.place().logSize() - logSize))
                .thenComparingDouble(
                    cell -> cell.place().configuration().cost(Math.exp(cell.mean()))))
        .limit(MAX_CELLS)
        .toList();
  }

  private List<Curve> curves() {
    double[] logSizes =
        DoubleStream.concat(
                DoubleStream.of(logSize),
                cells.stream().mapToDouble(cell -> cell.place().logSize()))
            .sorted()
            .toArray();
    double lowest = logSizes[0] - KNEE_MARGIN;
    double step = (logSizes[logSizes.length - 1] + KNEE_MARGIN - lowest) / (KNEES - 1);
    List<Curve> curves = new ArrayList<>();
    for (int knee = 0; knee < KNEES; knee++) {
      for (double power : POWERS) {
        curves.add(new Curve(lowest + knee * step, power));
      }
    }
    return curves;
  }

  private Fit fit(Scales scales, List<Curve> curves) {
    double noise = scales.noise() * scales.noise();
    GaussianProcess process =
        new GaussianProcess(
            (i, j) -> covariance(cells.get(i).place(), cells.get(j).place(), scales),
            cells.stream().mapToDouble(cell -> noise / cell.runs()).toArray());
    double ofRepeats =
        cells.stream()
            .mapToDouble(
                cell -> -(cell.squares() / noise + (cell.runs() - 1) * Math.log(noise)) / 2)
            .sum();
    List<Hypothesis> hypotheses = new ArrayList<>();
    double[] rest = new double[cells.size()];
    for (Curve curve : curves) {
      Arrays.setAll(rest, i -> cells.get(i).mean() - growth(curve, cells.get(i).place()));
      double[] residuals = process.whiten(rest);
      hypotheses.add(
          new Hypothesis(curve, residuals, ofRepeats + process.logLikelihood(residuals)));
    }
    return new Fit(scales, process, hypotheses);
  }

  private double growth(Curve curve, Place place) {
    double logVcpus = Math.log(place.configuration().vcpus()) - meanLogVcpus;
    return Math.log1p(Math.exp(place.logSize() - curve.logKnee() - curve.power() * logVcpus));
  }

  private double covariance(Place one, Place other, Scales scales) {
    double alike =
        GaussianProcess.matern(distance(one.configuration(), other.configuration()) / LENGTH_SCALE);
    // The walk goes both ways from the size that has run and is nearest to the one asked.
    double origin = cells.get(0).place().logSize();
    double walked =
        (Math.abs(one.logSize() - origin)
                + Math.abs(other.logSize() - origin)
                - Math.abs(one.logSize() - other.logSize()))
            / 2;
    return LEVEL_VARIANCE
        + scales.effect() * scales.effect() * alike
        + scales.drift() * scales.drift() * walked * (1 + alike) / 2;
  }

  private static double distance(Configuration one, Configuration other) {
    double vcpus = Math.log(one.vcpus() / other.vcpus());
    double memory = Math.log(one.memoryGib() / other.memoryGib());
    double nodes = Math.log((double) one.nodes() / other.nodes());
    // Types with the same numbers may still have other processors.
    double type = one.machine().equals(other.machine()) ? 0 : 1;
    return Math.sqrt(vcpus * vcpus + memory * memory + nodes * nodes + type);
  }
}
