package dev.edgewise.node.uplink;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.internal.Addresses;
import dev.edgewise.api.internal.Admin;
import dev.edgewise.learning.uplink.Grant;
import dev.edgewise.learning.uplink.Olius;
import dev.edgewise.learning.uplink.Pico;
import dev.edgewise.node.core.learning.Models;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.Refusals;
import dev.edgewise.node.server.access.Caller;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Controls the picos that have attached to this node. A decision waits for no disk and no peer. */
public final class PicoController {
  private static final int MAX_PICOS = 64;
  private static final long MAY_EVICT_AFTER_MICROS = TimeUnit.MINUTES.toMicros(10);

  private final Models models;
  private final PermitLeases permits;
  private final Loop loop;
  private final Map<String, PicoModel> attached = new HashMap<>();
  private final Map<Grant.Mode, Long> grants = new EnumMap<>(Grant.Mode.class);

  public PicoController(Models models, PermitLeases permits, Loop loop) {
    this.models = models;
    this.permits = permits;
    this.loop = loop;
  }

  /** Takes up the picos of before a restart. */
  void recover() {
    for (PicoModel.State saved : models.recover(PicoModel.PREFIX, PicoModel.State.class)) {
      add(saved.name(), saved.tenant(), saved.pico(), new Olius(saved.pico(), saved.values()));
    }
  }

  /** A pico that is described as before keeps what it has learned. */
  public UplinkMessages.Attached attach(Caller caller, UplinkMessages.Attach message) {
    Pico pico = Refusals.ifMalformed(message::build);
    PicoModel model = find(caller, message.pico());
    if (model == null) {
      makeRoom();
    }
    if (model == null || !model.pico.equals(pico)) {
      model =
          add(
              message.pico(),
              model == null ? caller.tenant() : model.tenant,
              pico,
              new Olius(pico));
    }
    model.restartSlots(loop.nowMicros());
    return new UplinkMessages.Attached(
        model.name, PicoModel.PREFIX + model.name, model.counts().samples());
  }

  public UplinkMessages.SlotGrant decide(Caller caller, UplinkMessages.SlotReport message) {
    PicoModel model = find(caller, message.pico());
    if (model == null) {
      throw new EdgewiseException(404, "no such pico; send " + Addresses.UPLINK_ATTACH + " first");
    }
    Grant grant = permits.decide(model.name, model.learner, model.admit(message, loop.nowMicros()));
    grants.merge(grant.mode(), 1L, Long::sum);
    return UplinkMessages.SlotGrant.of(model.name, model.lastSlot(), grant);
  }

  public long grants(Grant.Mode mode) {
    return grants.getOrDefault(mode, 0L);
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

  private PicoModel add(String name, String tenant, Pico pico, Olius learner) {
    PicoModel model = new PicoModel(name, tenant, pico, learner, loop.nowMicros());
    attached.put(name, model);
    models.add(PicoModel.PREFIX + name, model);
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
