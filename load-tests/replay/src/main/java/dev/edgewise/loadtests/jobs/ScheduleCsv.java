package dev.edgewise.loadtests.jobs;

import dev.edgewise.algorithms.ondisc.model.Instance;
import dev.edgewise.algorithms.ondisc.simulation.Piece;
import dev.edgewise.algorithms.ondisc.simulation.Speed;
import dev.edgewise.tables.output.CsvOutput;
import java.io.IOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Writes a schedule with one row per uninterrupted piece, in order of start. */
public final class ScheduleCsv {
  private ScheduleCsv() {}

  public static void write(List<Piece> pieces, Instance instance, Speed speed, Writer out)
      throws IOException {
    List<Piece> inOrder = new ArrayList<>(pieces);
    inOrder.sort(
        Comparator.comparingLong(Piece::start)
            .thenComparingInt(Piece::server)
            .thenComparingInt(Piece::job));
    try (CsvOutput csv = new CsvOutput(out, "job", "server", "start", "end")) {
      for (Piece piece : inOrder) {
        csv.row(
            instance.jobs().get(piece.job()).id(),
            instance.servers().get(piece.server()).id(),
            speed.ticks(piece.start()),
            speed.ticks(piece.end()));
      }
    }
  }
}
