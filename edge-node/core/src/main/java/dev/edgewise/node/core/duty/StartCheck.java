package dev.edgewise.node.core.duty;

import com.fasterxml.jackson.annotation.JsonTypeName;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.peer.Query;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * Has a coordinator that starts ask its standbys whether it still is one. By its old notes it would
 * otherwise release machines whose leases a successor has renewed.
 */
final class StartCheck {
  private static final long ASK_MICROS = 250_000;

  /** A standby in another site may be cut off for long, and the fleet must not wait for it. */
  private static final long GIVE_UP_MICROS = 15_000_000;

  @JsonTypeName("GetCoordinator")
  record GetCoordinator() implements Query<String> {}

  private final CoordinatorRole.Parts parts;
  private final Set<String> awaited;
  private final Set<String> asking = new HashSet<>();
  private long untilMicros;

  StartCheck(CoordinatorRole.Parts parts, boolean isCoordinator) {
    this.parts = parts;
    this.awaited = new TreeSet<>(isCoordinator ? parts.directory().standbys() : List.of());
  }

  boolean isOpen() {
    return !awaited.isEmpty();
  }

  /** Calls back when every standby has confirmed this node, or has been silent for too long. */
  void start(Runnable closed) {
    parts.calls().serveAtOnce(GetCoordinator.class, query -> parts.directory().coordinator());
    untilMicros = parts.loop().nowMicros() + GIVE_UP_MICROS;
    if (isOpen()) {
      parts.loop().later(() -> ask(closed));
    }
  }

  private void ask(Runnable closed) {
    String self = parts.peers().self().name();
    if (parts.loop().nowMicros() >= untilMicros || !parts.directory().coordinator().equals(self)) {
      awaited.clear();
    }
    if (!isOpen()) {
      closed.run();
      return;
    }
    parts.loop().after(ASK_MICROS, () -> ask(closed));
    for (String standby : List.copyOf(awaited)) {
      if (asking.add(standby)) {
        Reply<String> answer =
            Reply.of(
                coordinator -> {
                  if (coordinator.equals(self)) {
                    awaited.remove(standby);
                  } else {
                    // The roster that says so is on its way.
                    untilMicros = parts.loop().nowMicros() + GIVE_UP_MICROS;
                  }
                },
                silent -> {});
        parts
            .calls()
            .ask(standby, new GetCoordinator(), answer.following(() -> asking.remove(standby)));
      }
    }
  }
}
