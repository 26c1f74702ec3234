package dev.edgewise.loadtests.stations;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.internal.Addresses;
import dev.edgewise.learning.uplink.Cell;
import dev.edgewise.learning.uplink.Grant;
import dev.edgewise.learning.uplink.Pico;
import dev.edgewise.learning.uplink.Report;
import dev.edgewise.learning.uplink.SynchronousCell;
import dev.edgewise.learning.uplink.UplinkPolicy;
import dev.edgewise.node.uplink.UplinkMessages;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Stations that ask a node for their grants, and decode locally while it does not answer. */
final class RemoteCell implements Cell {
  private static final long REDIAL_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final List<Pico> picos;
  private final List<String> names;
  private final ControllerLink link;
  private final Consumer<String> notes;
  private final Cell onItsOwn;
  private boolean attached;
  private long redialAt;
  private long slot;
  private long unanswered;

  RemoteCell(List<Pico> picos, String name, ControllerLink link, Consumer<String> notes) {
    this.picos = picos;
    this.link = link;
    this.notes = notes;
    names = IntStream.range(0, picos.size()).mapToObj(index -> name + "-" + index).toList();
    onItsOwn = new SynchronousCell(picos.stream().map(UplinkPolicy.LOCAL_ONLY::create).toList(), 0);
  }

  void attach() {
    List<UplinkMessages.Attach> requests =
        IntStream.range(0, picos.size())
            .mapToObj(index -> UplinkMessages.Attach.of(names.get(index), picos.get(index)))
            .toList();
    link.connect();
    link.ask(Addresses.UPLINK_ATTACH, requests, UplinkMessages.Attached.class);
    attached = true;
  }

  @Override
  public List<Grant> decide(List<Report> reports) {
    slot++;
    try {
      if (!attached && System.nanoTime() - redialAt >= 0) {
        attach();
        notes.accept("the controller answers again");
      }
      if (attached) {
        List<UplinkMessages.SlotReport> requests =
            IntStream.range(0, picos.size())
                .mapToObj(
                    index ->
                        UplinkMessages.SlotReport.of(names.get(index), slot, reports.get(index)))
                .toList();
        return link.ask(Addresses.UPLINK_REPORT, requests, UplinkMessages.SlotGrant.class).stream()
            .map(UplinkMessages.SlotGrant::build)
            .toList();
      }
    } catch (EdgewiseException failure) {
      if (!failure.isRetryable()) {
        throw failure;
      }
      notes.accept("decoding locally until the controller answers: " + failure.getMessage());
      attached = false;
      redialAt = System.nanoTime() + REDIAL_NANOS;
    }
    unanswered++;
    return onItsOwn.decide(reports);
  }

  long unanswered() {
    return unanswered;
  }
}
