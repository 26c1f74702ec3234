package dev.edgewise.api.internal;

import java.util.List;
import java.util.Map;

/**
 * What came of a request to run jobs again.
 *
 * @param items the new jobs
 * @param failures by home, why nothing was run again there
 */
public record Rerun(List<Item> items, Map<String, String> failures) {
  /** A new job, and the id of the one that it repeats. */
  public record Item(String id, String repeats, String home) {}
}
