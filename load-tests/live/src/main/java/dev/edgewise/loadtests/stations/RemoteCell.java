package dev.edgewise.loadtests.stations;

import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.learning.uplink.Cell;
import dev.edgewise.learning.uplink.Grant;
import dev.edgewise.learning.uplink.Pico;
import dev.edgewise.learning.uplink.Report;
import dev.edgewise.learning.uplink.SynchronousCell;
import dev.edgewise.learning.uplink.UplinkPolicy;
import dev.edgewise.node.uplink.SlotFrames;
import dev.edgewise.node.uplink.UplinkMessages;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;

/** Stations that ask their nodes for grants, and decode locally when those do not come in time. */
final class RemoteCell implements Cell {
  private final List<StationGroup> groups = new ArrayList<>();
  private final Duration deadline;
  private final Cell onTheirOwn;

  /** From the time of day, so that the numbers of a later run are higher. */
  private long slot = TimeUnit.MILLISECONDS.toMicros(System.currentTimeMillis());

  private long unanswered;
  private long late;

  /** Each link gets a run of the picos, of about equal length. */
  RemoteCell(
      List<Pico> picos,
      Emulation.Settings settings,
      List<? extends ControllerLink> links,
      LongConsumer roundTripNanos,
      Consumer<String> notes) {
    deadline = settings.deadline();
    onTheirOwn =
        new SynchronousCell(picos.stream().map(UplinkPolicy.LOCAL_ONLY::create).toList(), 0);
    for (int link = 0; link < links.size(); link++) {
      List<UplinkMessages.Attach> own =
          IntStream.range(
                  picos.size() * link / links.size(), picos.size() * (link + 1) / links.size())
              .mapToObj(
                  index ->
                      UplinkMessages.Attach.of(
                          settings.name() + "-" + index, picos.get(index), settings.policy()))
              .toList();
      groups.add(new StationGroup(own, links.get(link), roundTripNanos, notes));
    }
  }

  void attach() {
    groups.forEach(StationGroup::attach);
  }

  void redialIfDue() {
    groups.forEach(StationGroup::redialIfDue);
  }

  @Override
  public List<Grant> decide(List<Report> reports) {
    slot++;
    List<Grant> grants = new ArrayList<>(onTheirOwn.decide(reports));
    long dueAt = System.nanoTime() + deadline.toNanos();
    int from = 0;
    for (StationGroup group : groups) {
      group.send(
          new SlotFrames.Reports(
              slot,
              (int) Durations.toMicros(deadline),
              reports.subList(from, from + group.size())));
      from += group.size();
    }
    from = 0;
    boolean anyLate = false;
    for (StationGroup group : groups) {
      Optional<List<Grant>> given = group.await(dueAt);
      if (given.isPresent()) {
        Collections.copy(grants.subList(from, from + group.size()), given.get());
      }
      anyLate |= given.isEmpty() && group.isAttached();
      from += group.size();
    }
    late += anyLate ? 1 : 0;
    unanswered += groups.stream().allMatch(StationGroup::isAttached) ? 0 : 1;
    return grants;
  }

  long unanswered() {
    return unanswered;
  }

  long late() {
    return late;
  }
}
