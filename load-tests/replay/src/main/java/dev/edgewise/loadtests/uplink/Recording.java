package dev.edgewise.loadtests.uplink;

import dev.edgewise.learning.uplink.Channel;
import dev.edgewise.loadtests.series.MahimahiReader;
import dev.edgewise.loadtests.series.Series;
import dev.edgewise.tables.input.NamedColumns;
import dev.edgewise.tables.input.Row;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.stream.DoubleStream;

/**
 * One file as one user's channel. The files hold no rates for local and joint detection, so each
 * reading is taken over the file's mean, and scaled to about the reference channel's rates.
 */
record Recording(List<Channel.Rates> slots, long skipped) {
  private static final int MAHIMAHI_SLOT_MILLIS = 10;
  private static final double JOINT_GAIN = 2.5;
  private static final int MOST_PACKETS = 256;

  /** Bits a symbol for each CQI, in the 64-QAM table of LTE and 5G. CQI 0 is out of range. */
  private static final List<Double> EFFICIENCY =
      List.of(
          0.0, 0.1523, 0.2344, 0.3770, 0.6016, 0.8770, 1.1758, 1.4766, 1.9141, 2.4063, 2.7305,
          3.3223, 3.9023, 4.5234, 5.1152, 5.5547);

  static Recording ofMahimahi(Path file) {
    return scaled(MahimahiReader.read(file, MAHIMAHI_SLOT_MILLIS).samples(), 0);
  }

  static Recording ofUcc(Path file) {
    DoubleStream.Builder readings = DoubleStream.builder();
    LongSummaryStatistics rows = new LongSummaryStatistics();
    NamedColumns.read(
        file,
        List.of("Timestamp", "CQI"),
        row -> {
          rows.accept(row.line());
          if (rows.getCount() > Series.MAX_SAMPLES) {
            throw row.error("a file has at most " + Series.MAX_SAMPLES + " rows");
          }
          if (!List.of("", "-").contains(row.fields().get(1))) {
            readings.add(efficiency(row));
          }
        },
        () -> {});
    double[] levels = readings.build().toArray();

    return scaled(levels, rows.getCount() - levels.length);
  }

  private static double efficiency(Row row) {
    long cqi = row.wholeNumber(1, "the CQI");
    if (cqi < 0 || cqi >= EFFICIENCY.size()) {
      throw row.error("the CQI must be from 0 to 15, not " + cqi);
    }
    return EFFICIENCY.get((int) cqi);
  }

  private static Recording scaled(double[] readings, long skipped) {
    double mean = Math.max(Double.MIN_NORMAL, Arrays.stream(readings).average().orElse(0));
    Map<Double, Channel.Rates> shared = new HashMap<>();
    return new Recording(
        Arrays.stream(readings)
            .mapToObj(
                reading ->
                    shared.computeIfAbsent(
                        reading / mean,
                        level -> new Channel.Rates(packets(level), packets(JOINT_GAIN * level))))
            .toList(),
        skipped);
  }

  private static int packets(double level) {
    return (int) Math.min(MOST_PACKETS, Math.round(level));
  }
}
