package dev.edgewise.learning.uplink.internal;

import dev.edgewise.learning.uplink.Grant;
import dev.edgewise.learning.uplink.Report;
import java.util.List;
import java.util.function.Consumer;

/**
 * The reports of picos that report together.
 *
 * @param number if {@code within} is positive, the macro station's count, which is the same for all
 *     its picos and never repeats
 * @param within how long they can wait for their grants; at zero they get them at once, from leases
 * @param answer gets the grants, once and in the same order
 */
public record Slot(
    long number,
    long within,
    List<Station> stations,
    List<Report> reports,
    Consumer<List<Grant>> answer) {
  Station first() {
    return stations.get(0);
  }
}
