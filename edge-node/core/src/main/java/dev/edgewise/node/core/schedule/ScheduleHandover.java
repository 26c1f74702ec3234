package dev.edgewise.node.core.schedule;

import static java.util.Objects.requireNonNull;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.ScheduleSpec;
import dev.edgewise.node.core.home.Heir;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.job.StoredFile;
import dev.edgewise.node.model.journal.Notes;
import dev.edgewise.node.model.schedule.ScheduleQueries;
import dev.edgewise.node.model.schedule.ScheduleRecord;
import java.util.Iterator;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives a draining home's schedules to its heir, and takes those of other homes. It begins with the
 * drain, since the home takes no jobs from then on.
 */
public final class ScheduleHandover {
  /* As with a job, the promise is journalled before the heir hears of it, and from then on the
   * schedule can only be sent again. So it never fires at two homes. */

  private static final Logger LOG = LoggerFactory.getLogger(ScheduleHandover.class);

  private final Schedules.Parts parts;
  private final ScheduleTable table;

  /** Null unless the node is draining. */
  private @Nullable Supplier<Optional<Heir>> heirs;

  private @Nullable String obstacle;
  private boolean sending;

  ScheduleHandover(Schedules.Parts parts, ScheduleTable table) {
    this.parts = parts;
    this.table = table;
    parts.calls().serve(ScheduleQueries.Inherit.class, this::inherit);
  }

  /** The supplier gives a node that knows schedules, if one is up. */
  public void begin(Supplier<Optional<Heir>> choice) {
    heirs = choice;
    tick();
  }

  public boolean isDone() {
    return table.of(null).isEmpty();
  }

  /** Names a schedule that could not be handed on at the last try. */
  public Optional<String> obstacle() {
    return isDone() ? Optional.empty() : Optional.ofNullable(obstacle);
  }

  /**
   * Takes the schedules of a dead home. Repeating it changes nothing.
   *
   * @param stale whether that home may have fired past these notes
   */
  public void takeOver(String from, String site, Notes notes, boolean stale) {
    for (ScheduleRecord record : notes.under(Schedules.TOPIC)) {
      ScheduleSpec spec = record.spec();
      if (spec == null) {
        continue;
      }
      if (spec.job().stay() == JobSpec.Stay.SITE && !site.equals(parts.peers().self().site())) {
        warnNotTakenOver(record, from, "its job must stay in " + site);
      } else {
        takeOver(record, from, stale);
      }
    }
  }

  private void takeOver(ScheduleRecord record, String from, boolean stale) {
    String id = record.origin().id();
    boolean isNew =
        table
            .latest(record.tenant(), record.name())
            .filter(own -> own.origin().id().equals(id))
            .isEmpty();
    take(
        record.arriving(),
        Reply.of(taken -> {}, clash -> warnNotTakenOver(record, from, clash.getMessage())));
    OpenSchedule own = table.find(record.tenant(), record.name()).orElse(null);
    if (isNew && own != null && own.origin().id().equals(id)) {
      if (stale) {
        own.takeBack();
      }
      // The node that it was promised to may have it.
      if (record.heir() != null && !record.heir().equals(parts.self())) {
        own.promiseTo(record.heir(), () -> {});
      }
    }
  }

  private static void warnNotTakenOver(ScheduleRecord record, String from, String reason) {
    LOG.warn(
        "The schedule '{}' of {} is not taken over from {}: {}",
        record.name(),
        record.tenant(),
        from,
        reason);
  }

  /** Stops them all for a successor, which has them or is sent them. */
  public void promiseAllTo(String successor) {
    boolean isFar =
        parts.peers().profileOf(successor).filter(parts.peers()::isInOtherSite).isPresent();
    table.all().stream()
        .filter(
            schedule ->
                schedule.heir() == null
                    && !(isFar && schedule.spec().job().stay() == JobSpec.Stay.SITE))
        .forEach(schedule -> schedule.promiseTo(successor, () -> {}));
  }

  /** Passes over the times until now, at which another node may have fired them. */
  public void skipUntilNow() {
    table.all().stream()
        .filter(schedule -> schedule.heir() == null)
        .forEach(OpenSchedule::takeBack);
  }

  /** Also finishes a hand-over that a restart cut short. */
  void tick() {
    if (!sending && !isDone() && !parts.inDoubt().getAsBoolean()) {
      sending = true;
      sendNext(
          table.all().stream().filter(each -> heirs != null || each.heir() != null).iterator(),
          null);
    }
  }

  private void sendNext(Iterator<OpenSchedule> rest, @Nullable String trouble) {
    if (!rest.hasNext()) {
      obstacle = trouble;
      sending = false;
      return;
    }
    OpenSchedule schedule = rest.next();
    Consumer<@Nullable String> goOn = why -> parts.loop().later(() -> sendNext(rest, why));
    handOn(
        schedule,
        Reply.of(
            sent -> goOn.accept(trouble),
            refusal -> {
              // Its name is taken there, and this node is staying.
              if (refusal.status() == 409 && heirs == null && !schedule.isClosed()) {
                schedule.takeBack();
              }
              goOn.accept(
                  "the schedule '%s' of %s cannot be handed on: %s"
                      .formatted(schedule.name(), schedule.tenant(), refusal.getMessage()));
            }));
  }

  private void handOn(OpenSchedule schedule, Reply<Boolean> done) {
    String promised = schedule.heir();
    if (schedule.isClosed() || schedule.isBusy()) {
      done.ok(false);
    } else if (promised == null) {
      promise(schedule, done);
    } else if (parts.trusted().test(promised) && !parts.peers().hasLeft(promised)) {
      parts.journal().afterWrites(() -> send(schedule, promised, done));
    } else {
      schedule.takeBack();
      done.ok(false);
    }
  }

  private void promise(OpenSchedule schedule, Reply<Boolean> done) {
    Optional<Heir> heir = requireNonNull(heirs).get();
    Optional<String> objection =
        heir.isEmpty()
            ? Optional.of("no other node that knows schedules is up")
            : heir.get()
                .objection(schedule.spec().job(), parts.peers().self().site())
                .map(why -> "its job waits, and " + why);
    if (objection.isPresent()) {
      done.refuse(new EdgewiseException(503, objection.get()));
    } else {
      String node = heir.orElseThrow().name();
      schedule.promiseTo(node, () -> send(schedule, node, done));
    }
  }

  private void send(OpenSchedule schedule, String heir, Reply<Boolean> done) {
    if (schedule.isClosed()) {
      done.ok(false);
      return;
    }
    parts
        .calls()
        .ask(
            heir,
            new ScheduleQueries.Inherit(parts.self(), schedule.toRecord()),
            done.after(
                taken -> {
                  // It may have been removed meanwhile, or have come back from a draining heir.
                  if (schedule.isClosed()) {
                    done.ok(false);
                  } else {
                    table.remove(schedule, () -> done.ok(true));
                  }
                }));
  }

  /** Even while draining, and past the limits: the sender has nowhere else to go with it. */
  private void inherit(ScheduleQueries.Inherit offer, Reply<Boolean> durable) {
    parts.checkNotInDoubt();
    ScheduleRecord arriving = offer.schedule().arriving();
    parts
        .files()
        .inherit(
            offer.from(),
            StoredFile.ofInputs(arriving.tenant(), requireNonNull(arriving.spec()).job().inputs())
                .toList(),
            durable.after(copied -> take(arriving, durable)));
  }

  private void take(ScheduleRecord arriving, Reply<Boolean> durable) {
    ScheduleRecord own = table.latest(arriving.tenant(), arriving.name()).orElse(null);
    boolean same = own != null && own.origin().id().equals(arriving.origin().id());
    if (own != null && same && own.origin().moves() >= arriving.origin().moves()) {
      parts.journal().afterWrites(() -> durable.ok(true));
    } else if (own != null && !same && own.spec() != null) {
      durable.refuse(
          new EdgewiseException(
              409, parts.self() + " has another schedule of that name; remove one of the two"));
    } else {
      table.put(arriving, schedule -> durable.ok(true));
    }
  }
}
