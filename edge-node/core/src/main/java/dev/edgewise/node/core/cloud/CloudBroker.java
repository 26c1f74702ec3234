package dev.edgewise.node.core.cloud;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.node.core.duty.CoordinatorRole;
import dev.edgewise.node.core.duty.Duty;
import dev.edgewise.node.core.duty.DutyPeriod;
import dev.edgewise.node.core.peers.PeerCalls;
import dev.edgewise.node.core.peers.Peers;
import dev.edgewise.node.core.port.Driver;
import dev.edgewise.node.core.port.GangMachines;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.PeerSender;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.journal.JournalRecord;
import dev.edgewise.node.model.journal.Notes;
import dev.edgewise.node.model.journal.Topic;
import dev.edgewise.node.model.node.BoardEntry;
import dev.edgewise.node.model.node.CloudOffer;
import dev.edgewise.node.model.node.NodeProfile;
import dev.edgewise.node.model.peer.PeerMessage;
import dev.edgewise.node.model.run.Assignment;
import dev.edgewise.node.model.run.AttemptOutcome;
import dev.edgewise.node.model.run.RunId;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The cloud tiers on a coordinator or a standby. To homes it is a worker. It rents through an
 * {@link ActingBroker} while its node is the coordinator, and otherwise hands in what it had
 * rented.
 */
public final class CloudBroker implements Duty, GangMachines {
  /** The topics of its notes. */
  public static final Set<String> TOPICS =
      Stream.of(
              CloudMachines.TOPIC,
              CloudTask.TOPIC,
              Budgets.TOPIC,
              Budgets.DAY_TOPIC,
              BillingClock.TOPIC)
          .map(Topic::name)
          .collect(Collectors.toUnmodifiableSet());

  private static final long HAND_IN_MICROS = 2_000_000;
  private static final int HAND_IN_AT_ONCE = 8;

  /**
   * A coordinator's tiers, and how it reaches them. The random source makes names that must not
   * repeat.
   *
   * @param tasks makes a driver whose timers are on that loop
   */
  public record Tiers(
      CloudConfig config,
      MachineProvider machines,
      Function<Loop, Driver<CloudTask>> tasks,
      Uptime uptime,
      RandomGenerator random,
      CoordinatorRole role) {}

  /** What a broker is built from. */
  public record Parts(
      Loop loop, Peers peers, PeerCalls calls, PeerSender sender, Supplier<BoardEntry> ownEntry) {}

  private final Tiers tiers;
  private final Parts parts;
  private final CoordinatorRole role;
  private final Map<String, Listing> listings;
  private final long startMicros;
  private @Nullable ActingBroker acting;

  private CloudBroker(Tiers tiers, Parts parts) {
    this.tiers = tiers;
    this.parts = parts;
    this.role = tiers.role();
    this.listings = Listing.all(tiers.config(), parts.peers().self());
    this.startMicros = parts.loop().nowMicros();
  }

  /** On the coordinator, it takes up the machines and tasks in the journal at once. */
  public static CloudBroker start(Tiers tiers, Parts parts) {
    CloudBroker broker = new CloudBroker(tiers, parts);
    parts
        .calls()
        .serveAtOnce(GetSpend.class, query -> broker.acting().spend(query.tenant(), query.days()));
    parts
        .calls()
        .serve(Leftovers.class, (found, durable) -> broker.acting().release(found, durable));
    tiers.role().add(broker);
    tiers.role().onTakeover(broker::reportEnded);
    tiers.role().start();
    broker.handInSoon();
    return broker;
  }

  @Override
  public void begin(DutyPeriod period, Notes notes) {
    acting = new ActingBroker(tiers, parts, period, uptime(), notes);
  }

  @Override
  public void end() {
    ActingBroker former = acting();
    acting = null;
    former
        .runs()
        .toList()
        .forEach(
            run -> {
              if (former.awaitsMachine(run)) {
                report(new PeerMessage.Declined(run, parts.ownEntry().get()));
              } else {
                giveUp(run);
              }
            });
  }

  @Override
  public Notes adopt(Notes inherited, Notes own, Duration silence) {
    return CloudInheritance.adopt(inherited, own, uptime(), silence);
  }

  @Override
  public Stream<JournalRecord.PutNote> essentials(Notes notes) {
    String day = notes.under(Budgets.DAY_TOPIC).stream().map(BudgetDay::date).findAny().orElse("");
    return notes.all().stream()
        .filter(note -> TOPICS.contains(note.topic()))
        .filter(note -> !note.topic().equals(Budgets.TOPIC.name()) || note.name().startsWith(day));
  }

  /** Spares the homes of a predecessor's tasks the wait for a silent worker. */
  private void reportEnded(Notes inherited) {
    for (CloudTask.Saved task : inherited.under(CloudTask.TOPIC)) {
      if (!task.forgotten() && !task.declined()) {
        RunId run = task.assignment().run();
        AttemptOutcome lost =
            AttemptOutcome.unreported(JobState.LOST, "the coordinator that ran it was taken over");
        report(new PeerMessage.Finished(run, requireNonNullElse(task.outcome(), lost)));
      }
    }
  }

  public List<CloudOffer> cloudOffers() {
    return acting == null ? List.of() : acting.cloudOffers();
  }

  /** Takes a job. Its home repeats the offer in each new session. */
  public void consider(PeerMessage.Offer offer) {
    if (acting == null) {
      giveUp(offer.run());
    } else {
      acting.consider(offer);
    }
  }

  @Override
  public List<NodeProfile> rentable(JobSpec gang) {
    return Listing.requiredBy(gang, listings)
        .map(
            listing ->
                Collections.nCopies(
                    Math.min(listing.tier().cap(), gang.worldSize()), listing.machine()))
        .orElse(List.of());
  }

  @Override
  public Map<RunId, String> rentFor(List<Assignment> gangs) {
    return acting == null ? Map.of() : acting.rentFor(gangs);
  }

  @Override
  public void keep(String node) {
    if (acting != null) {
      acting.keep(node);
    }
  }

  public void forget(RunId run) {
    if (acting != null) {
      acting.forget(run);
    }
  }

  public Stream<RunId> runs() {
    return acting == null ? Stream.empty() : acting.runs();
  }

  public void sessionStarted(String home) {
    if (acting != null) {
      acting.sessionStarted(home);
    }
  }

  /** Says what a run is doing, to follow "it is"; empty if it does not hold that run. */
  public Optional<String> describe(RunId run) {
    return acting == null ? Optional.empty() : acting.describe(run);
  }

  // It may have started in an earlier period of duty, so it cannot be declined.
  private void giveUp(RunId run) {
    String why = parts.peers().self().name() + " is no longer the coordinator";
    report(new PeerMessage.Finished(run, AttemptOutcome.unreported(JobState.LOST, why)));
  }

  private void report(PeerMessage.ToHome message) {
    parts.sender().send(message.run().home(), message);
  }

  private void handInSoon() {
    parts.loop().after(HAND_IN_MICROS, this::handIn);
  }

  /** A standby in another site may have taken over without hearing of the last that were rented. */
  private void handIn() {
    Notes notes = role.leftovers();
    Leftovers found =
        new Leftovers(
            notes.under(CloudMachines.TOPIC).stream().limit(HAND_IN_AT_ONCE).toList(),
            notes.under(CloudTask.TOPIC).stream().limit(HAND_IN_AT_ONCE).toList());
    if (found.machines().isEmpty() && found.tasks().isEmpty()) {
      handInSoon();
      return;
    }
    Reply<Boolean> taken =
        Reply.of(
            durable -> {
              found.machines().forEach(each -> role.discard(CloudMachines.TOPIC, each.name()));
              found.tasks().forEach(each -> role.discard(CloudTask.TOPIC, each.id()));
            },
            refusal -> {});
    parts.calls().ask(role.coordinator(), found, taken.following(this::handInSoon));
  }

  private ActingBroker acting() {
    if (acting == null) {
      throw role.refusal();
    }
    return acting;
  }

  private Uptime uptime() {
    Uptime atStart = tiers.uptime();
    return new Uptime(
        atStart.boot(), atStart.millis() + (parts.loop().nowMicros() - startMicros) / 1_000);
  }
}
