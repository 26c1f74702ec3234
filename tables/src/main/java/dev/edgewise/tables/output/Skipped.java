package dev.edgewise.tables.output;

import java.io.PrintWriter;
import java.util.Map;
import java.util.stream.Collectors;

/** Reports the records of an input that could not be used, which are counted by reason. */
public final class Skipped {
  private Skipped() {}

  public static long total(Map<String, Long> byReason) {
    return byReason.values().stream().mapToLong(Long::longValue).sum();
  }

  public static String reasons(Map<String, Long> byReason) {
    return byReason.entrySet().stream()
        .map(reason -> Figures.of(reason.getValue()) + " (" + reason.getKey() + ")")
        .collect(Collectors.joining(", "));
  }

  /** Prints nothing if none was skipped. */
  public static void print(Map<String, Long> byReason, PrintWriter out) {
    if (total(byReason) > 0) {
      out.println("Skipped in the whole input: " + reasons(byReason) + ".");
    }
  }
}
