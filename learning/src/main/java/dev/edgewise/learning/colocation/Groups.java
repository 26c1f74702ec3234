package dev.edgewise.learning.colocation;

import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.math3.ml.clustering.DoublePoint;
import org.apache.commons.math3.ml.clustering.KMeansPlusPlusClusterer;
import org.apache.commons.math3.ml.clustering.MultiKMeansPlusPlusClusterer;
import org.apache.commons.math3.ml.distance.EuclideanDistance;
import org.apache.commons.math3.random.Well19937c;
import org.apache.commons.math3.stat.descriptive.SummaryStatistics;

/** Groups of like jobs, by k-means on their standardized profiles. */
public final class Groups {
  public static final int MOST = 6;
  private static final int MAX_ITERATIONS = 50;
  private static final int RESTARTS = 5;

  /** So that a resource that no job really uses does not have its noise blown up. */
  private static final double LEAST_DEVIATION = 0.05;

  private final double[] deviations;
  private final List<double[]> centres;

  /** Takes at least one profile. All list the same resources, as shares of a node. */
  public Groups(Collection<double[]> profiles) {
    deviations = new double[profiles.iterator().next().length];
    Arrays.setAll(
        deviations,
        resource -> {
          SummaryStatistics values = new SummaryStatistics();
          profiles.forEach(profile -> values.addValue(profile[resource]));
          return Math.max(LEAST_DEVIATION, Math.sqrt(values.getPopulationVariance()));
        });
    List<DoublePoint> points =
        profiles.stream().map(this::scaled).map(DoublePoint::new).distinct().toList();
    KMeansPlusPlusClusterer<DoublePoint> once =
        new KMeansPlusPlusClusterer<>(
            Math.min(MOST, points.size()),
            MAX_ITERATIONS,
            new EuclideanDistance(),
            new Well19937c(1));
    centres =
        new MultiKMeansPlusPlusClusterer<>(once, RESTARTS)
            .cluster(points).stream().map(cluster -> cluster.getCenter().getPoint()).toList();
  }

  public int count() {
    return centres.size();
  }

  /** Returns the group with the nearest centre. */
  public int of(double[] profile) {
    double[] point = scaled(profile);
    return IntStream.range(0, centres.size())
        .boxed()
        .min(
            Comparator.comparingDouble(
                group -> new EuclideanDistance().compute(point, centres.get(group))))
        .orElseThrow();
  }

  private double[] scaled(double[] profile) {
    return IntStream.range(0, profile.length)
        .mapToDouble(resource -> profile[resource] / deviations[resource])
        .toArray();
  }
}
