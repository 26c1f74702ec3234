package dev.edgewise.loadtests.jobs;

import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.edgewise.loadtests.output.Figures;
import dev.edgewise.loadtests.output.SafeText;
import dev.edgewise.loadtests.output.Skipped;
import dev.edgewise.loadtests.output.TextTable;
import java.io.IOException;
import java.io.PrintWriter;
import java.math.BigDecimal;
import java.math.RoundingMode;
import org.jspecify.annotations.Nullable;

/** Prints a comparison, for people or as JSON. */
public final class ResultPrinter {
  private static final ObjectMapper MAPPER =
      JsonMapper.builder()
          .enable(StreamWriteFeature.WRITE_BIGDECIMAL_AS_PLAIN)
          .enable(JsonWriteFeature.ESCAPE_NON_ASCII)
          .build();

  private ResultPrinter() {}

  public static void printJson(Record result, PrintWriter out) throws IOException {
    out.println(MAPPER.writerWithDefaultPrettyPrinter().writeValueAsString(result));
  }

  public static void printText(ReplayResult result, PrintWriter out) {
    String tick = result.tick() == null ? "" : "; a tick is " + SafeText.forTerminal(result.tick());
    out.println(
        Figures.count(result.records(), "job")
            + " on "
            + Figures.count(result.servers(), "server")
            + tick
            + ".");
    Skipped.print(result.skippedByReason(), out);
    if (result.assumes() != null) {
      out.println("Assumes: " + SafeText.forTerminal(result.assumes()));
    }
    if (result.speed().compareTo(BigDecimal.ONE) != 0) {
      out.println(
          "Policies run at speed "
              + result.speed()
              + ", the optimum at speed 1, so a ratio may be below 1.");
    }
    if (result.fairness() > 0) {
      out.println("OnDisc gives a share of " + result.fairness() + " to each server's oldest job.");
    }
    out.println();
    table(result).print(out);
    out.println();
    out.println(
        "Cost is total weighted response time; p50 and p99 are response times. All are in ticks.");
    if (result.optimum() != null) {
      out.println("Exact optimum: " + Figures.of(result.optimum()) + ".");
    } else if (result.lowerBound() != null) {
      out.println("Certified lower bound on the optimum: " + Figures.of(result.lowerBound()) + ".");
    }
  }

  private static TextTable table(ReplayResult result) {
    String ratio = result.ratioLabel() == null ? "ratio" : "ratio (" + result.ratioLabel() + ")";
    TextTable table =
        new TextTable("policy", "cost", ratio, "p50", "p99", "max slowdown", "Jain index");
    for (PolicyResult row : result.policies()) {
      table.add(
          row.name(),
          ticks(row.cost()),
          Figures.of(row.ratio()),
          ticks(row.p50()),
          ticks(row.p99()),
          Figures.of(row.maxSlowdown()),
          Figures.of(row.jainIndex()));
    }
    return table;
  }

  private static String ticks(@Nullable BigDecimal value) {
    return Figures.of(
        value != null && value.scale() > 1 ? value.setScale(1, RoundingMode.HALF_UP) : value);
  }
}
