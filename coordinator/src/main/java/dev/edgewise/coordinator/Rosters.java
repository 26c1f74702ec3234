package dev.edgewise.coordinator;

import dev.edgewise.node.transport.fleet.Lineage;
import dev.edgewise.node.transport.fleet.Roster;
import dev.edgewise.node.transport.fleet.TokenGrant;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** How rosters are ordered, and how two that have diverged are merged. */
final class Rosters {
  /*
   * A version's high bits count takeovers, and the rest follow the clock. Members of every release
   * prefer the higher version, so a successor outranks whatever its predecessor signs later.
   */
  private static final int CLOCK_BITS = 48;

  static final int MAX_REVOKED_KEYS = 4_000;

  private Rosters() {}

  static long versionAfter(long version, Instant now) {
    return Math.max(version + 1, (version >> CLOCK_BITS << CLOCK_BITS) + now.toEpochMilli());
  }

  /** Returns the roster with a standby and its coordinator in each other's place. */
  static Roster takenOver(Roster roster, String successor) {
    return new Roster(
        ((roster.version() >> CLOCK_BITS) + 1) << CLOCK_BITS,
        successor,
        roster.members().stream()
            .map(member -> roster.holdsKey(member) ? member.asStandby() : member)
            .toList(),
        roster.revokedKeys(),
        roster.tokens(),
        roster.authority(),
        roster.cells(),
        Lineage.of(roster));
  }

  /**
   * Returns a draft with all that either has added and neither has revoked. Where they disagree on
   * a member's address or lease, or give one name to two keys, ours holds.
   */
  static Roster merge(Roster ours, Roster theirs) {
    Lineage own = Lineage.of(ours);
    Lineage other = Lineage.of(theirs);
    Set<String> revoked = new LinkedHashSet<>();
    // In turns, so that the limit drops the oldest of both.
    for (int i = 0; i < MAX_REVOKED_KEYS; i++) {
      for (List<String> keys : List.of(ours.revokedKeys(), theirs.revokedKeys())) {
        if (i < keys.size()) {
          revoked.add(keys.get(i));
        }
      }
    }
    Map<String, Roster.Member> theirsByKey = new LinkedHashMap<>();
    theirs.members().forEach(member -> theirsByKey.put(member.fingerprint(), member));
    Map<String, Roster.Member> members = new LinkedHashMap<>();
    for (Roster.Member member : ours.members()) {
      Roster.Member same = theirsByKey.remove(member.fingerprint());
      if (member.name().equals(ours.coordinator())
          || (!revoked.contains(member.fingerprint())
              && (same != null || !other.hasSeen(own, Lineage.keyOf(member))))) {
        members.put(member.name(), same != null && same.standby() ? member.asStandby() : member);
      }
    }
    List<String> taken = new ArrayList<>();
    theirsByKey.forEach(
        (key, member) -> {
          if (!revoked.contains(key)
              && !own.hasSeen(other, Lineage.keyOf(member))
              && members.putIfAbsent(member.name(), member) == null) {
            taken.add(Lineage.keyOf(member));
          }
        });
    List<TokenGrant> tokens = new ArrayList<>(ours.tokens());
    tokens.removeIf(
        token -> !theirs.tokens().contains(token) && other.hasSeen(own, Lineage.keyOf(token)));
    for (TokenGrant token : theirs.tokens()) {
      if (!ours.tokens().contains(token) && !own.hasSeen(other, Lineage.keyOf(token))) {
        tokens.add(token);
        taken.add(Lineage.keyOf(token));
      }
    }
    return new Roster(
        Math.max(ours.version(), theirs.version()),
        ours.coordinator(),
        List.copyOf(members.values()),
        revoked.stream().limit(MAX_REVOKED_KEYS).toList(),
        List.copyOf(tokens),
        ours.authority(),
        ours.cells(),
        own.with(other, taken.stream()));
  }

  /**
   * Returns whether the other roster shows that a node has enrolled which ours knows nothing of.
   */
  static boolean missesEnrolments(Roster ours, Roster other) {
    Set<String> known = new HashSet<>(ours.revokedKeys());
    ours.members().forEach(member -> known.add(member.fingerprint()));
    return !known.containsAll(other.revokedKeys())
        || other.members().stream()
            .anyMatch(member -> member.lease() == null && !known.contains(member.fingerprint()));
  }
}
