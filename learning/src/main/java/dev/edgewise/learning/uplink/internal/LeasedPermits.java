package dev.edgewise.learning.uplink.internal;

import dev.edgewise.learning.uplink.Lessee;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A controller's leases, as permits that any of its picos may use. The k-th is claimed with the
 * k-th largest advantage of each slot, so the owner leases by what one more permit is worth here.
 */
final class LeasedPermits {
  private final Lessee lessee;
  private final List<Permit> permits = new ArrayList<>();

  private static final class Permit {
    final String name;
    @Nullable Station user;
    long takenInReport;

    Permit(int rank) {
      name = Integer.toString(rank);
    }
  }

  LeasedPermits(Lessee lessee) {
    this.lessee = lessee;
  }

  int free(long now) {
    int free = 0;
    for (Permit permit : permits) {
      free += isFree(permit, now) ? 1 : 0;
    }
    return free;
  }

  /** Takes free permits, until that pico reports again. */
  void take(int count, Station user, long now) {
    for (int at = 0, taken = 0; taken < count; at++) {
      Permit permit = permits.get(at);
      if (isFree(permit, now)) {
        permit.user = user;
        permit.takenInReport = user.reports;
        taken++;
      }
    }
  }

  /** Call it after each slot's permits are taken, with the picos by falling advantage. */
  void claim(List<Station> ranked, long now) {
    while (permits.size() < ranked.size()) {
      permits.add(new Permit(permits.size()));
    }
    for (int rank = 0; rank < permits.size(); rank++) {
      Permit permit = permits.get(rank);
      double advantage = rank < ranked.size() ? ranked.get(rank).offer.advantage() : 0;
      lessee.claim(permit.name, advantage, isInUse(permit, now), now);
    }
  }

  private boolean isFree(Permit permit, long now) {
    return lessee.holds(permit.name, now) && !isInUse(permit, now);
  }

  private boolean isInUse(Permit permit, long now) {
    Station user = permit.user;
    return user != null
        && user.reports == permit.takenInReport
        && now - user.heardAt <= lessee.term();
  }
}
