package dev.edgewise.node.core.copies;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.edgewise.node.core.peers.Peer;
import dev.edgewise.node.core.peers.Peers;
import dev.edgewise.node.core.peers.RunOwners;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.NodeStore;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.copy.Term;
import dev.edgewise.node.model.journal.JournalRecord;
import dev.edgewise.node.model.journal.Recovered;
import dev.edgewise.node.model.peer.Member;
import dev.edgewise.node.model.peer.Takeover;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Brings a home out of doubt, once no standby can take over any more. The home hands in the parked
 * jobs that a successor has, or takes them back if that successor is gone for good. It then resumes
 * the rest.
 */
final class Resumption {
  private static final Logger LOG = LoggerFactory.getLogger(Resumption.class);

  /** How long a successor is given to find a standby, before the home hands in all the same. */
  private static final long HAND_IN_MICROS = 60_000_000;

  /** What it is built from. */
  record Parts(
      Loop loop,
      Peers peers,
      CopiedJournal journal,
      RunOwners owners,
      Ownership ownership,
      ParkedHome home) {}

  /** The steps that are {@link Replication}'s to take. */
  interface Host {
    /** The doubt is over, and the parked jobs are about to go on. */
    void resumed();

    /** Looks at the home's state again, and calls {@link #tryToResume} if it is still in doubt. */
    void step();
  }

  private final Loop loop;
  private final Peers peers;
  private final CopiedJournal journal;
  private final NodeStore disk;
  private final RunOwners owners;
  private final Ownership ownership;
  private final ParkedHome home;
  private final Host host;

  /** The journal as a restart found it. To read the parked jobs again would double their memory. */
  private @Nullable Recovered asStarted;

  /** Whether the standby that the home goes on without may have started its jobs. */
  private boolean reclaiming;

  /** The number of its own copy whose successor this node is about to take over; 0 if none. */
  private long returningCopy;

  private @Nullable Long successorSeenAt;
  private boolean underWay;

  /** The recovered journal is null unless the home is in doubt from its start. */
  Resumption(Parts parts, @Nullable Recovered asStarted, Host host) {
    this.loop = parts.loop();
    this.peers = parts.peers();
    this.journal = parts.journal();
    this.disk = journal.disk();
    this.owners = parts.owners();
    this.ownership = parts.ownership();
    this.home = parts.home();
    this.asStarted = asStarted;
    this.host = host;
  }

  /** Has the home take its jobs back from a node that may have run them, and is gone for good. */
  void reclaim() {
    reclaiming = true;
  }

  boolean isReclaiming() {
    return reclaiming;
  }

  /**
   * Hears of a takeover by a node that this one is about to take over in turn.
   *
   * @return true if that node took over this very home, which has yet to hand those jobs in. It now
   *     does so, and the caller must try again later. The jobs then come back as they stood there.
   */
  boolean handInFirst(Takeover takeover) {
    if (!takeover.home().equals(peers.member())
        || (takeover.copy() <= ownership.tenure().handedIn() && !underWay)) {
      return false;
    }
    returningCopy = Math.max(returningCopy, takeover.copy());
    owners.learn(takeover);
    loop.later(host::step);
    return true;
  }

  /** Takes the next step, unless one is under way. Call it until the doubt is over. */
  void tryToResume() {
    boolean mayGoOn = reclaiming || ownership.pendingTakeover().map(this::mayHandIn).orElse(true);
    if (!mayGoOn || underWay) {
      return;
    }
    underWay = true;
    Recovered unchanged = asStarted;
    asStarted = null;
    // While the disk is failing, a read would pass the writes before it. So this waits for them.
    disk.afterWrites(
        () -> {
          if (unchanged == null) {
            disk.reread(Reply.of(this::goOnFrom, unreadable -> underWay = false));
          } else {
            goOnFrom(unchanged);
          }
        });
  }

  /** Each takeover is dealt with in a write of its own, and the journal is then read again. */
  private void goOnFrom(Recovered journalled) {
    long parkedUpTo = requireNonNull(ownership.tenure().parkedUpTo());
    Optional<Takeover> pending = ownership.pendingTakeover();
    Optional<Takeover> toReclaim = reclaiming ? toReclaim(pending) : Optional.empty();
    reclaiming = false;
    if (toReclaim.isPresent()) {
      Takeover back = toReclaim.get().takenBack(parkedUpTo);
      write(home.reclaim(journalled, back, toReclaim.get().owner().name()), back);
      owners.learn(back);
    } else if (pending.isPresent()) {
      handIn(journalled, parkedUpTo, pending.get());
    } else {
      ownership.save(ownership.tenure().withTerms(List.of()).resumed());
      underWay = false;
      host.resumed();
      home.resume(journalled, parkedUpTo);
      loop.later(host::step);
    }
  }

  /**
   * Returns the known takeover if its owner is down. With none known, the standby's is presumed.
   */
  private Optional<Takeover> toReclaim(Optional<Takeover> pending) {
    return pending.isPresent()
        ? pending.filter(takeover -> !peers.isUp(takeover.owner()))
        : ownership.tenure().terms().stream().findFirst().map(Resumption::presumed);
  }

  private void handIn(Recovered journalled, long parkedUpTo, Takeover takeover) {
    if (takeover.copy() <= returningCopy && !peers.isUp(takeover.owner())) {
      // The successor is dead, so it cannot be asked which jobs were sent to it again.
      write(home.handIn(journalled, parkedUpTo, takeover, Set.of()), takeover);
    } else if (mayHandIn(takeover)) {
      home.findResent(
          journalled,
          parkedUpTo,
          takeover,
          Reply.of(
              resent -> {
                LOG.warn("{} has taken over the jobs that this node had", takeover.owner().name());
                write(home.handIn(journalled, parkedUpTo, takeover, resent), takeover);
              },
              away -> underWay = false));
    } else {
      underWay = false;
    }
  }

  /**
   * Until its successor has a standby, this home's records are the only second copy of those jobs.
   * So it keeps them until then, or for a while at most.
   */
  private boolean mayHandIn(Takeover takeover) {
    Member owner = takeover.owner();
    Optional<Peer> successor = peers.named(owner.name()).filter(peer -> peers.isUp(owner));
    successorSeenAt =
        successor.isEmpty() ? null : requireNonNullElse(successorSeenAt, loop.nowMicros());
    return peers.hasLeft(owner.name())
        || takeover.copy() <= returningCopy
        || successor
            .filter(
                peer ->
                    peer.entry().load().copies().copies() > 1
                        || loop.nowMicros() - requireNonNull(successorSeenAt) >= HAND_IN_MICROS)
            .isPresent();
  }

  private static Takeover presumed(Term term) {
    return new Takeover(
        term.home(),
        term.firstEpoch(),
        term.lastEpoch(),
        term.copy(),
        0,
        term.standby(),
        1,
        true,
        true);
  }

  private void write(List<JournalRecord> records, Takeover dealtWith) {
    successorSeenAt = null;
    JournalRecord note = ownership.change(ownership.tenure().after(dealtWith).withTerms(List.of()));
    journal.append(
        JournalRecord.with(note, records),
        () -> {
          underWay = false;
          host.step();
        });
  }
}
