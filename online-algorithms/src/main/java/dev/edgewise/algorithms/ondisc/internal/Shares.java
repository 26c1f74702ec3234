package dev.edgewise.algorithms.ondisc.internal;

import static java.util.Objects.requireNonNull;

import java.util.Collection;
import java.util.HashMap;
import java.util.Map;

/** Keeps account of what each tenant has had of a node, over its share. */
final class Shares {
  /* This is start-time fair queueing. The floor follows the tenant that is furthest behind among
   * those that want more. A tenant that wants no more is carried along with it, so it saves nothing
   * up. One that comes new starts a turn below it, and so goes first. Plans read the accounts as they
   * stood at the start of the turn, so that a stream of events does not swap jobs back and forth. */

  private static final class Account {
    final double share;
    double used;
    double standing;

    Account(double share, double used) {
      this.share = share;
      this.used = used;
    }
  }

  private final Map<String, Account> accounts = new HashMap<>();
  private final int slots;
  private double floor;
  private long turnEndsAt = Long.MIN_VALUE;

  Shares(int slots) {
    this.slots = slots;
  }

  /** Notes that a tenant which had no job has one. */
  void join(TenantQueue<?> tenant, long turn) {
    double least = floor - (double) turn / tenant.share;
    Account account =
        accounts.computeIfAbsent(tenant.name, unused -> new Account(tenant.share, least));
    account.used = Math.max(account.used, least);
    account.standing = account.used - floor;
  }

  /** Charges the tenants for the time since the last call, during which the last plan held. */
  void charge(Collection<? extends TenantQueue<?>> tenants, long elapsed, long turn) {
    if (tenants.isEmpty()) {
      accounts.clear();
      floor = 0;
    }
    TenantQueue<?> behind = null;
    double smallestShare = Double.POSITIVE_INFINITY;
    for (TenantQueue<?> tenant : tenants) {
      smallestShare = Math.min(smallestShare, tenant.share);
      if (tenant.wantsMore()
          && (behind == null || accountOf(tenant).used < accountOf(behind).used)) {
        behind = tenant;
      }
    }
    if (behind == null) {
      return; // While all have enough, use is free.
    }
    double pace = (double) elapsed * behind.use() / behind.share;
    floor = Math.max(floor, accountOf(behind).used + pace);
    for (TenantQueue<?> tenant : tenants) {
      Account account = accountOf(tenant);
      double used = account.used + (double) elapsed * tenant.use() / tenant.share;
      if (!tenant.blocksOthers) {
        // What no other tenant could use, or could have taken by a pause, was lent and is no debt.
        used =
            Math.max(
                account.used, Math.min(used, floor + 2.0 * (double) turn * slots / smallestShare));
      }
      if (!tenant.wantsMore()) {
        used = Math.max(used, Math.min(account.used + pace, floor - (double) turn / tenant.share));
      }
      account.used = used;
    }
  }

  /** Starts the next turn if it is time. */
  void review(Map<String, ?> present, long now, long turn) {
    if (now >= turnEndsAt) {
      turnEndsAt = now + turn;
      accounts
          .entrySet()
          .removeIf(
              each ->
                  !present.containsKey(each.getKey())
                      && each.getValue().used <= floor - (double) turn / each.getValue().share);
      accounts.values().forEach(account -> account.standing = account.used - floor);
    }
  }

  long turnEndsAt() {
    return turnEndsAt;
  }

  /**
   * Returns where a tenant would stand halfway through a turn on one core more. The least goes
   * next.
   */
  double claim(TenantQueue<?> tenant, int cores, long turn) {
    return accountOf(tenant).standing + (cores + 0.5) * (double) turn / tenant.share;
  }

  private Account accountOf(TenantQueue<?> tenant) {
    return requireNonNull(accounts.get(tenant.name));
  }
}
