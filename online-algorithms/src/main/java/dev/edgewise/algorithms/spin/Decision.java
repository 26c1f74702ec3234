package dev.edgewise.algorithms.spin;

import java.util.List;
import java.util.OptionalLong;

/**
 * What to do now.
 *
 * @param starts the scheduler already counts these as running
 * @param askAgainAt when to ask again if nothing happens before; it may be the present
 */
public record Decision(List<Start> starts, OptionalLong askAgainAt) {
  public record Start(String id, Placement placement) {}
}
