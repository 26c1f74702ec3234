package dev.edgewise.node.uplink;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.internal.Addresses;
import dev.edgewise.api.internal.Admin;
import dev.edgewise.learning.uplink.Grant;
import dev.edgewise.learning.uplink.Olius;
import dev.edgewise.learning.uplink.Pico;
import dev.edgewise.learning.uplink.Report;
import dev.edgewise.learning.uplink.UplinkPolicy;
import dev.edgewise.learning.uplink.internal.SharedCell;
import dev.edgewise.learning.uplink.internal.Slot;
import dev.edgewise.learning.uplink.internal.Station;
import dev.edgewise.node.core.learning.Models;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.Refusals;
import dev.edgewise.node.server.access.Caller;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Controls the picos that have attached to this node. Picos attach on the node's loop, and report
 * on any thread. A decision waits for no disk.
 */
final class PicoController {
  private static final int MAX_PICOS = 64;
  private static final long MAY_EVICT_AFTER_MICROS = TimeUnit.MINUTES.toMicros(10);

  private final Models models;
  private final PermitLeases permits;
  private final SharedCell cell;
  private final Loop loop;
  private final SlotLoop slots;
  private final Map<String, PicoModel> attached = new HashMap<>();
  private final Map<Grant.Mode, Long> grantsByMode = new EnumMap<>(Grant.Mode.class);

  PicoController(Models models, PermitLeases permits, SharedCell cell, Loop loop, SlotLoop slots) {
    this.models = models;
    this.permits = permits;
    this.cell = cell;
    this.loop = loop;
    this.slots = slots;
  }

  /** Takes up the picos of before a restart. */
  void recover() {
    models.recover(PicoModel.PREFIX, PicoModel.State.class).forEach(this::add);
  }

  /**
   * Returns the slots that the pico has learned from. If it is described as before, it keeps them.
   */
  long attach(Caller caller, UplinkMessages.Attach message) {
    Pico pico = Refusals.ifMalformed(message::build);
    UplinkPolicy policy = Refusals.ifMalformed(() -> UplinkMessages.policy(message.policy()));
    synchronized (slots) {
      PicoModel model = find(caller, message.pico());
      if (model == null) {
        makeRoom();
      }
      if (model == null || !model.pico.equals(pico) || model.policy != policy) {
        model =
            add(
                new PicoModel.State(
                    message.pico(),
                    model == null ? caller.tenant() : model.tenant,
                    pico,
                    model != null && model.pico.equals(pico)
                        ? model.state().values()
                        : new Olius(pico).tables(),
                    message.policy()));
      }
      model.restartSlots(loop.nowMicros());
      return model.counts().samples();
    }
  }

  /** Throws unless the caller may report for these picos together. */
  void checkGroup(Caller caller, List<String> names) {
    if (names.isEmpty() || Set.copyOf(names).size() < names.size()) {
      throw new EdgewiseException(400, "name at least one pico, and each only once");
    }
    synchronized (slots) {
      names.forEach(name -> get(caller, name));
    }
  }

  /** Takes reports from the bus. The answer may come later, on any thread. */
  void decide(
      Caller caller,
      UplinkMessages.SlotReports message,
      Consumer<List<UplinkMessages.SlotGrant>> answer) {
    List<String> names = message.reports().stream().map(UplinkMessages.SlotReport::pico).toList();
    checkGroup(caller, names);
    synchronized (slots) {
      long slot = get(caller, names.get(0)).read(message::slot);
      List<Report> reports =
          message.reports().stream()
              .map(report -> get(caller, report.pico()).read(report::build))
              .toList();
      decide(
          caller,
          names,
          new SlotFrames.Reports(slot, message.withinMicros(), reports),
          grants ->
              answer.accept(
                  IntStream.range(0, names.size())
                      .mapToObj(
                          at -> UplinkMessages.SlotGrant.of(names.get(at), slot, grants.get(at)))
                      .toList()));
    }
  }

  /** Takes the reports of a group that has passed {@link #checkGroup}, all of them or none. */
  void decide(
      Caller caller, List<String> names, SlotFrames.Reports frame, Consumer<List<Grant>> answer) {
    if (frame.withinMicros() < 0) {
      throw new EdgewiseException(400, "within cannot be negative");
    }
    synchronized (slots) {
      for (int at = 0; at < names.size(); at++) {
        get(caller, names.get(at)).check(frame.slot(), frame.reports().get(at));
      }
      long now = loop.nowMicros();
      List<Station> stations = new ArrayList<>(names.size());
      for (int at = 0; at < names.size(); at++) {
        PicoModel model = get(caller, names.get(at));
        model.admit(frame.slot(), frame.reports().get(at), now);
        stations.add(model.station);
      }
      cell.decide(
          new Slot(
              frame.slot(),
              frame.withinMicros(),
              stations,
              frame.reports(),
              answer.andThen(this::count)),
          now);
      permits.afterSlot();
    }
  }

  long grants(Grant.Mode mode) {
    synchronized (slots) {
      return grantsByMode.getOrDefault(mode, 0L);
    }
  }

  private void count(List<Grant> grants) {
    grants.forEach(grant -> grantsByMode.merge(grant.mode(), 1L, Long::sum));
  }

  private PicoModel get(Caller caller, String name) {
    PicoModel model = find(caller, name);
    if (model == null) {
      throw new EdgewiseException(404, "no such pico; send " + Addresses.UPLINK_ATTACH + " first");
    }
    return model;
  }

  private @Nullable PicoModel find(Caller caller, String name) {
    PicoModel model = attached.get(name);
    if (model != null
        && caller.role() != Admin.Role.ADMIN
        && !model.tenant.equals(caller.tenant())) {
      throw new EdgewiseException(403, "the pico '" + name + "' is another tenant's");
    }
    return model;
  }

  private PicoModel add(PicoModel.State state) {
    PicoModel model = new PicoModel(state, slots, loop.nowMicros());
    Optional.ofNullable(attached.put(state.name(), model))
        .ifPresent(earlier -> model.station.replace(earlier.station));
    models.add(PicoModel.PREFIX + state.name(), model);
    permits.start();
    return model;
  }

  private void makeRoom() {
    if (attached.size() < MAX_PICOS) {
      return;
    }
    PicoModel quietest =
        Collections.min(attached.values(), Comparator.comparingLong(PicoModel::heardAt));
    if (loop.nowMicros() - quietest.heardAt() < MAY_EVICT_AFTER_MICROS) {
      throw new EdgewiseException(
          429,
          "this node controls its limit of %d picos, and none has been silent for ten minutes"
              .formatted(MAX_PICOS));
    }
    attached.remove(quietest.name);
    models.remove(PicoModel.PREFIX + quietest.name);
  }
}
