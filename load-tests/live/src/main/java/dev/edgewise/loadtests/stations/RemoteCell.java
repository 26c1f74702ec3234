package dev.edgewise.loadtests.stations;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.internal.Addresses;
import dev.edgewise.learning.uplink.Cell;
import dev.edgewise.learning.uplink.Grant;
import dev.edgewise.learning.uplink.Pico;
import dev.edgewise.learning.uplink.Report;
import dev.edgewise.learning.uplink.SynchronousCell;
import dev.edgewise.learning.uplink.UplinkPolicy;
import dev.edgewise.node.uplink.Messages;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Stations that ask a node for their grants, and decode locally while it does not answer. */
final class RemoteCell implements Cell, Closeable {
  private static final long REDIAL_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final List<Pico> picos;
  private final List<String> names;
  private final ControllerLink.Dialler dialler;
  private final Consumer<String> notes;
  private final Cell onItsOwn;
  private @Nullable ControllerLink link;
  private long redialAt;
  private long slot;
  private long unanswered;

  RemoteCell(
      List<Pico> picos, String name, ControllerLink.Dialler dialler, Consumer<String> notes) {
    this.picos = picos;
    this.dialler = dialler;
    this.notes = notes;
    names = IntStream.range(0, picos.size()).mapToObj(index -> name + "-" + index).toList();
    onItsOwn = new SynchronousCell(picos.stream().map(UplinkPolicy.LOCAL_ONLY::create).toList(), 0);
  }

  void attach() throws IOException {
    List<Messages.Attach> requests =
        IntStream.range(0, picos.size())
            .mapToObj(index -> Messages.Attach.of(names.get(index), picos.get(index)))
            .toList();
    link = dialler.dial();
    link.ask(Addresses.UPLINK_ATTACH, requests, Messages.Attached.class);
  }

  @Override
  public List<Grant> decide(List<Report> reports) {
    slot++;
    try {
      if (link == null && System.nanoTime() - redialAt >= 0) {
        attach();
        notes.accept("the controller answers again");
      }
      if (link != null) {
        List<Messages.SlotReport> requests =
            IntStream.range(0, picos.size())
                .mapToObj(
                    index -> Messages.SlotReport.of(names.get(index), slot, reports.get(index)))
                .toList();
        return link.ask(Addresses.UPLINK_REPORT, requests, Messages.SlotGrant.class).stream()
            .map(Messages.SlotGrant::build)
            .toList();
      }
    } catch (IOException | EdgewiseException failure) {
      if (failure instanceof EdgewiseException refusal && !refusal.isRetryable()) {
        throw refusal;
      }
      notes.accept("decoding locally until the controller answers: " + failure.getMessage());
      close();
      redialAt = System.nanoTime() + REDIAL_NANOS;
    }
    unanswered++;
    return onItsOwn.decide(reports);
  }

  long unanswered() {
    return unanswered;
  }

  @Override
  public void close() {
    try {
      if (link != null) {
        link.close();
      }
    } catch (IOException alreadyBroken) {
      // It is of no further use either way.
    }
    link = null;
  }
}
