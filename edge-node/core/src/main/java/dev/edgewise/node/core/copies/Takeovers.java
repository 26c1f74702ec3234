package dev.edgewise.node.core.copies;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.core.peers.Peers;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.copy.CopyQueries;
import dev.edgewise.node.model.copy.Term;
import dev.edgewise.node.model.copy.Verdict;
import dev.edgewise.node.model.peer.Member;
import dev.edgewise.node.model.peer.Takeover;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides when this standby takes over a home. */
final class Takeovers {
  private static final Logger LOG = LoggerFactory.getLogger(Takeovers.class);
  private static final long POLL_MICROS = 1_000_000;

  /** How long an operator's order waits for a majority, whose verdict risks nothing. */
  private static final long MAJORITY_MICROS = 8_000_000;

  private static final int MAX_OPERATORS = 16;
  private static final int MAX_DOUBLINGS = 5;

  private final Copies.Parts parts;
  private final Loop loop;
  private final Peers peers;
  private final HeldCopies held;
  private final Ballots ballots;
  private final Replication replication;
  private final Surveys surveys;
  private final Succession.Parts succession;
  private long polledAt;
  private @Nullable Long standbyGoneAt;

  Takeovers(
      Copies.Parts parts,
      HeldCopies held,
      Ballots ballots,
      Replication replication,
      Surveys surveys,
      Succession.Parts succession) {
    this.parts = parts;
    this.held = held;
    this.ballots = ballots;
    this.replication = replication;
    this.succession = succession;
    loop = parts.loop();
    peers = parts.peers();
    this.surveys = surveys;
    parts.calls().serveAtOnce(CopyQueries.Sees.class, query -> peers.isUp(query.member()));
    parts.calls().serve(CopyQueries.Force.class, this::force);
  }

  /** Call it a few times a second, and when there is a new verdict. */
  void step() {
    boolean poll = loop.nowMicros() - polledAt >= POLL_MICROS;
    polledAt = poll ? loop.nowMicros() : polledAt;
    for (HeldCopy copy : held.all()) {
      if (copy.isComplete() && !copy.isWriting && !copy.isBusy) {
        followVerdict(copy);
        review(copy, poll);
      }
    }
    if (poll) {
      reviewOwnStandby();
    }
  }

  private void followVerdict(HeldCopy copy) {
    Verdict verdict = ballots.verdict(copy.term()).orElse(null);
    boolean undecided =
        copy.state() == HeldCopy.State.FOLLOWING || copy.state() == HeldCopy.State.CLAIMED;
    if (undecided && verdict == Verdict.RELEASE) {
      copy.retire(() -> {});
    } else if (undecided && verdict == Verdict.TAKE_OVER) {
      copy.take(false);
    }
  }

  private void review(HeldCopy copy, boolean poll) {
    if (copy.state() == HeldCopy.State.TAKING) {
      if (loop.nowMicros() >= copy.retryAt) {
        takeOver(copy);
      }
      return;
    }
    boolean mayVote = copy.state() != HeldCopy.State.OUTDATED && copy.term().hasWitnesses();
    Long orderedAt = copy.orderedAt;
    if (orderedAt != null && (!mayVote || loop.nowMicros() - orderedAt >= MAJORITY_MICROS)) {
      copy.take(true);
    } else if (orderedAt != null && copy.state() == HeldCopy.State.FOLLOWING) {
      claim(copy);
    } else if (poll) {
      if (copy.state() == HeldCopy.State.CLAIMED) {
        propose(copy);
      } else if (mayVote && isOverdue(copy)) {
        askWitnesses(copy);
      }
      if (orderedAt == null && isGone(copy)) {
        takeIfNewest(copy);
      }
    }
  }

  private boolean isOverdue(HeldCopy copy) {
    Member home = copy.home();
    boolean stopped = copy.stoppedIncarnation != null;
    return peers.isReplaced(home)
        || (!peers.isUp(home)
            && isSilentFor(
                copy,
                stopped ? parts.settings().waitForRestart() : parts.settings().takeOverAfter()));
  }

  private boolean isSilentFor(HeldCopy copy, Duration time) {
    return loop.nowMicros() - copy.homeSeenAt >= Durations.toMicros(time);
  }

  /** A home that is back with a new disk gives a better copy, and a majority, time to go first. */
  private boolean isGone(HeldCopy copy) {
    return !parts.trusted().test(copy.home().name())
        || (peers.isReplaced(copy.home())
            && isSilentFor(copy, parts.settings().takeOverAfter().multipliedBy(2)));
  }

  private void askWitnesses(HeldCopy copy) {
    Term term = copy.term();
    Set<Member> silentFor = new HashSet<>(Set.of(term.standby()));
    for (Member witness : term.witnesses()) {
      parts
          .calls()
          .ask(
              witness.name(),
              new CopyQueries.Sees(term.home()),
              Reply.of(
                  sees -> {
                    if (!sees
                        && silentFor.add(witness)
                        && 2 * silentFor.size() > term.voters().size()
                        && copy.state() == HeldCopy.State.FOLLOWING
                        && !copy.isWriting
                        && isOverdue(copy)
                        && copy.term().equals(term)) {
                      claim(copy);
                    }
                  },
                  silent -> {}));
    }
  }

  private void claim(HeldCopy copy) {
    copy.moveTo(HeldCopy.State.CLAIMED, () -> propose(copy));
  }

  // A ballot sends nothing before earlier writes are durable, so no restart can undo the claim.
  private void propose(HeldCopy copy) {
    ballots.propose(copy.term(), Verdict.TAKE_OVER);
  }

  private void takeIfNewest(HeldCopy copy) {
    // Revoking is an operator's word, which need not wait for every node.
    boolean revoked = !parts.trusted().test(copy.home().name());
    copy.isBusy = true;
    surveys.ask(
        copy.home().name(),
        found -> {
          copy.isBusy = false;
          if ((revoked || found.silent().isEmpty())
              && copy.orderedAt == null
              && found.isNewest(copy.home(), copy.saved.copy())) {
            copy.orderedAt = loop.nowMicros();
          }
        });
  }

  /**
   * A home in doubt goes on without a standby that was revoked or has lost its disk, once it is
   * clear that no other node has taken that standby's jobs over, and this home's with them.
   */
  private void reviewOwnStandby() {
    Member standby =
        replication
            .awaited()
            .filter(other -> peers.isReplaced(other) || !parts.trusted().test(other.name()))
            .orElse(null);
    standbyGoneAt = standby == null ? null : requireNonNullElse(standbyGoneAt, loop.nowMicros());
    if (standby == null
        || loop.nowMicros() - requireNonNull(standbyGoneAt)
            < 2 * Durations.toMicros(parts.settings().takeOverAfter())) {
      return;
    }
    standbyGoneAt = loop.nowMicros();
    boolean revoked = !parts.trusted().test(standby.name());
    // In this order, as a takeover moves the jobs from the first answer to the second.
    surveys.ask(
        standby.name(),
        ofStandby ->
            surveys.ask(
                peers.self().name(),
                ofSelf -> {
                  if ((revoked || (ofStandby.silent().isEmpty() && ofSelf.silent().isEmpty()))
                      && ofStandby.newest(standby).isEmpty()) {
                    replication.goOnWithout(standby.name(), !revoked);
                  }
                }));
  }

  private void takeOver(HeldCopy copy) {
    copy.isBusy = true;

    new Succession(
            succession,
            copy,
            Reply.<Takeover>of(
                    takeover -> {
                      LOG.warn(
                          "This node has taken over the jobs of {}{}",
                          copy.home().name(),
                          takeover.stale() ? ", from a copy that may be behind" : "");
                      copy.moveTo(
                          HeldCopy.State.DISCARDED,
                          () -> copy.operators.forEach(operator -> operator.ok(takeover)));
                    },
                    refusal -> {
                      copy.obstacle = refusal.getMessage();
                      copy.retryAt =
                          loop.nowMicros()
                              + (POLL_MICROS << Math.min(copy.failures++, MAX_DOUBLINGS));
                      String words =
                          "%s will take over %s as soon as it can, but %s"
                              .formatted(peers.self().name(), copy.home().name(), copy.obstacle);
                      copy.operators.forEach(
                          operator -> operator.refuse(new EdgewiseException(503, words)));
                      copy.operators.clear();
                    })
                .following(() -> copy.isBusy = false))
        .begin();
  }

  private void force(CopyQueries.Force order, Reply<Takeover> done) {
    HeldCopy copy =
        held.find(order.home(), order.copy())
            .filter(HeldCopy::isComplete)
            .orElseThrow(
                () ->
                    new EdgewiseException(
                        503, peers.self().name() + " no longer holds its copy; try again"));
    if (peers.isUp(order.home())) {
      throw new EdgewiseException(
          409,
          "%s is up, as %s sees it; stop it first, or drain it"
              .formatted(order.home().name(), peers.self().name()));
    }
    if (copy.operators.size() >= MAX_OPERATORS) {
      throw new EdgewiseException(429, "the takeover is under way");
    }
    copy.orderedAt = requireNonNullElse(copy.orderedAt, loop.nowMicros());
    copy.operators.add(done);
  }
}
