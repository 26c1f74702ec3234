package dev.edgewise.learning.colocation;

import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * What can be told from readings of whole nodes, where no job comes with a profile: each kind's
 * profile, the groups, and their preferences.
 */
public final class Experience {
  /*
   * A kind's profile is its share of the readings, fitted by normalized least mean squares on the
   * assumption that usage adds up. All is derived afresh from the readings, so the groups may change
   * freely, and readings from any nodes can be pooled.
   */
  private static final int RESOURCES = 4;
  private static final int PASSES = 3;
  private static final double GAIN = 0.2;

  /** A node's usage while jobs of these kinds, and no others, ran on it. */
  public record Reading(List<String> kinds, Usage usage) {
    public Reading {
      kinds = List.copyOf(kinds);
    }
  }

  private final Map<String, Integer> groupOfKind = new TreeMap<>();
  private final Preferences preferences;

  /** Takes the readings, oldest first. */
  public Experience(Collection<Reading> readings) {
    Map<String, double[]> profiles = new TreeMap<>();
    for (int pass = 0; pass < PASSES; pass++) {
      readings.forEach(reading -> fit(reading, profiles));
    }
    if (!profiles.isEmpty()) {
      Groups groups = new Groups(profiles.values());
      profiles.forEach((kind, profile) -> groupOfKind.put(kind, groups.of(profile)));
    }
    preferences = new Preferences(Groups.MOST + 1);
    readings.forEach(
        reading ->
            preferences.learn(
                reading.kinds().stream().map(this::groupOf).toList(), reading.usage()));
  }

  /** Kinds that have never been read form a group of their own. */
  public int groupOf(String kind) {
    return groupOfKind.getOrDefault(kind, Groups.MOST);
  }

  public Map<String, Integer> groups() {
    return Collections.unmodifiableMap(groupOfKind);
  }

  public Preferences preferences() {
    return preferences;
  }

  private static void fit(Reading reading, Map<String, double[]> profiles) {
    Usage usage = reading.usage();
    double[] seen = {
      usage.cpu(), usage.ioWait(), usage.read() + usage.written(), usage.received() + usage.sent()
    };
    List<double[]> present =
        reading.kinds().stream()
            .map(kind -> profiles.computeIfAbsent(kind, unused -> new double[RESOURCES]))
            .toList();
    for (int resource = 0; resource < RESOURCES; resource++) {
      double error = seen[resource];
      for (double[] profile : present) {
        error -= profile[resource];
      }
      for (double[] profile : present) {
        profile[resource] =
            Math.max(0, profile[resource] + GAIN * error / (present.size() * present.size()));
      }
    }
  }
}
