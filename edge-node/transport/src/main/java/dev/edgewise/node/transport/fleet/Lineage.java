package dev.edgewise.node.transport.fleet;

import static java.util.Objects.requireNonNull;

import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Records which earlier rosters a roster builds on. Its version alone cannot tell, since a
 * coordinator that was restored from a backup gives high versions to an outdated roster.
 *
 * @param signer stands for one start of one coordinator, whose rosters each build on the last
 * @param seen for each signer, the latest of its versions that this builds on
 * @param added for each member and token, the roster that added it
 */
public record Lineage(String signer, Map<String, Long> seen, Map<String, Stamp> added) {
  /*
   * This makes the roster an observed-remove set. An entry that one roster has and another lacks
   * was revoked if the other has seen the roster that added it, and is otherwise news.
   */

  /** The signer of all rosters from releases that kept no lineage. */
  public static final String UNNAMED = "";

  private static final int MAX_SIGNERS = 256;

  /** Names one roster. */
  public record Stamp(String signer, long version) {}

  public static String keyOf(Roster.Member member) {
    return "node " + member.name();
  }

  public static String keyOf(TokenGrant token) {
    return "token " + token.info().id();
  }

  /** Returns a roster's lineage, or what follows from its version if it has none. */
  public static Lineage of(Roster roster) {
    if (roster.lineage() != null) {
      return roster.lineage();
    }
    long version = roster.version();
    Map<String, Stamp> added = new TreeMap<>();
    roster.members().forEach(member -> added.put(keyOf(member), new Stamp(UNNAMED, version)));
    // Versions follow the clock, so a token's date is no later than the roster that added it.
    for (TokenGrant token : roster.tokens()) {
      long created = token.info().createdAt().toEpochMilli();
      added.put(keyOf(token), new Stamp(UNNAMED, Math.min(version, created)));
    }
    return new Lineage(UNNAMED, Map.of(UNNAMED, version), added);
  }

  /**
   * Returns whether this builds on that roster. Old signers are forgotten at a limit, so a roster
   * older than all that are remembered counts as seen.
   */
  public boolean hasSeen(Stamp roster) {
    Long latest = seen.get(roster.signer());
    return latest != null
        ? roster.version() <= latest
        : seen.size() >= MAX_SIGNERS && roster.version() < Collections.min(seen.values());
  }

  /** Returns whether this has seen the other's entry being added. */
  public boolean hasSeen(Lineage other, String entry) {
    return hasSeen(requireNonNull(other.added.get(entry), entry));
  }

  /** Returns the lineage of a roster that builds on this one, and has these entries. */
  public Lineage next(Stamp roster, Stream<String> entries) {
    Map<String, Long> all = new TreeMap<>(seen);
    all.put(roster.signer(), roster.version());
    while (all.size() > MAX_SIGNERS) {
      all.remove(Collections.min(all.entrySet(), Map.Entry.comparingByValue()).getKey());
    }
    Map<String, Stamp> kept = new TreeMap<>();
    entries.forEach(entry -> kept.put(entry, added.getOrDefault(entry, roster)));
    return new Lineage(roster.signer(), all, kept);
  }

  /** Returns the lineage of a merge of both. The entries taken from the other keep its stamps. */
  public Lineage with(Lineage other, Stream<String> taken) {
    Map<String, Long> all = new TreeMap<>(seen);
    other.seen.forEach((each, version) -> all.merge(each, version, Math::max));
    Map<String, Stamp> stamps = new TreeMap<>(added);
    taken.forEach(entry -> stamps.put(entry, requireNonNull(other.added.get(entry), entry)));
    return new Lineage(signer, all, stamps);
  }
}
