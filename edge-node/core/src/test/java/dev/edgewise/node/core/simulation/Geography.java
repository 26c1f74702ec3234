package dev.edgewise.node.core.simulation;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/** Sites at random places, with delays of up to 70 ms each way between them. */
final class Geography {
  private static final double SIDE_MICROS = 50_000;

  private record Place(double east, double north) {}

  private Geography() {}

  /** Starts nodes named "SITE-NODE", by number. */
  static void populate(SimFleet fleet, int sites, int nodesPerSite, Consumer<SimNode> configure) {
    Map<String, Place> places = new HashMap<>();
    for (int site = 0; site < sites; site++) {
      Place place =
          new Place(fleet.random.nextDouble(SIDE_MICROS), fleet.random.nextDouble(SIDE_MICROS));
      for (int index = 0; index < nodesPerSite; index++) {
        SimNode node = fleet.add(site + "-" + index);
        node.settings.site = String.valueOf(site);
        configure.accept(node);
        places.put(node.name, place);
      }
    }
    fleet.network.distanceMicros =
        (from, to) ->
            (long)
                Math.hypot(
                    places.get(from).east() - places.get(to).east(),
                    places.get(from).north() - places.get(to).north());
    fleet.nodes().forEach(node -> start(fleet, node));
  }

  static void start(SimFleet fleet, SimNode node) {
    node.start();
    fleet.introduce(node);
  }
}
