package dev.edgewise.loadtests.load;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.Map;
import org.HdrHistogram.Histogram;
import org.junit.jupiter.api.Test;

class LoadReportTest {
  @Test
  void aRunInWhichEveryJobFailedShowsNoResponseTime() {
    Measurement failed = Measurement.of(5, new Histogram(3), Map.of("failed", 5L), 1, 0);
    LoadReport report =
        new LoadReport(failed, null, null, "no job succeeded", null, List.of(), List.of());
    StringWriter text = new StringWriter();

    report.print(new PrintWriter(text));

    assertThat(report.charts()).isEmpty();
    assertThat(report.answer(report.charts())).startsWith("None of the 5 jobs succeeded");
    assertThat(text.toString()).doesNotContain("0.00");
  }
}
