package dev.edgewise.node.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.algorithms.ondisc.Fairness;
import dev.edgewise.algorithms.ondisc.Policy;
import dev.edgewise.api.Job;
import dev.edgewise.api.JobOutput;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.node.calls.Envelope;
import dev.edgewise.node.calls.EnvelopeDecoder;
import dev.edgewise.node.core.Core;
import dev.edgewise.node.core.Recovered;
import dev.edgewise.node.gang.SharedSeating;
import dev.edgewise.node.home.JobRecord;
import dev.edgewise.node.home.OpenJob;
import dev.edgewise.node.home.Patience;
import dev.edgewise.node.home.Stage;
import dev.edgewise.node.peers.Circle;
import dev.edgewise.node.peers.Frame;
import dev.edgewise.node.peers.Peers;
import dev.edgewise.node.protocol.AllowList;
import dev.edgewise.node.protocol.BoardEntry;
import dev.edgewise.node.protocol.Loop;
import dev.edgewise.node.protocol.Meters;
import dev.edgewise.node.protocol.NodeProfile;
import dev.edgewise.node.protocol.QueueLimit;
import dev.edgewise.node.protocol.Reply;
import dev.edgewise.node.protocol.Seat;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** One machine: a disk that lasts, and a real {@link Core} for as long as its process lives. */
public final class SimNode implements Meters {
  /** What a test may change before the node starts. */
  public static final class Settings {
    public int slots = 1;
    public String site = "site";
    public Circle.Size circle = Circle.Size.EVERYONE;
    public String coordinator;
    public String membership = "first";
    public Duration reserveAfter = Duration.ofSeconds(5);
    public Duration pauseAfter = Duration.ofSeconds(1);
    public double speed = 1;
    public long memoryBytes = 1000;
    public Map<String, String> labels = Map.of();
    public QueueLimit limit = new QueueLimit(200_000, Long.MAX_VALUE);
    public Patience patience = new Patience(Duration.ofSeconds(30), Duration.ofMinutes(10));
    public Policy policy = Policy.ONDISC;
    public Fairness fairness = Fairness.NONE;
    public double caution = 1;
    public int stepsPerTurn = 256;
    public int protocol = NodeProfile.PROTOCOL;

    /** May change while the node runs, which steps its wall clock. */
    public long clockSkewMicros;

    public long storeOutputsMicros;
    public long transferMicros = 100_000;
    public boolean roomForOutputs = true;
    public double transferFailureRate;
  }

  public final String name;
  public final Settings settings = new Settings();
  public int preemptions;
  public int declines;

  private final SimFleet fleet;
  private int disks;
  final Set<JobOutput> collected = new HashSet<>();
  SimDisk disk;
  SimLoop loop;
  SimLauncher launcher;
  SimCargo cargo;
  Core core;

  SimNode(SimFleet fleet, String name) {
    this.fleet = fleet;
    this.name = name;
    replaceDisk();
  }

  public boolean isUp() {
    return loop != null && loop.isAlive();
  }

  public Loop loop() {
    return loop;
  }

  public Core core() {
    return core;
  }

  public int attemptsWithInputs() {
    return cargo.holders();
  }

  public SimLauncher launcher() {
    return launcher;
  }

  public void start() {
    loop =
        new SimLoop(
            fleet.time,
            settings,
            fleet.checksPromises ? () -> fleet.promises.check(this) : () -> {});
    Recovered recovered = disk.open(loop);
    disk.incarnation = Math.max(disk.incarnation + 1, loop.wallTime().toEpochMilli());
    Map<String, String> labels = new HashMap<>(settings.labels);
    labels.put("node", name);
    NodeProfile profile =
        new NodeProfile(
            name,
            settings.site,
            disk.store,
            disk.incarnation,
            "",
            0,
            settings.slots,
            List.of(),
            settings.speed,
            labels,
            true,
            List.of(),
            settings.memoryBytes,
            0,
            AllowList.NONE,
            null,
            settings.protocol);
    cargo = new SimCargo(fleet, this);
    launcher =
        new SimLauncher(profile, loop, cargo, settings.storeOutputsMicros, fleet.promises::started);
    core =
        new Core(
            new Core.Settings(
                profile,
                settings.membership,
                settings.limit,
                settings.patience,
                settings.policy,
                settings.fairness,
                settings.caution,
                settings.circle,
                new Core.Gangs(
                    settings.coordinator,
                    new SharedSeating(settings.reserveAfter),
                    settings.pauseAfter,
                    () -> new Seat.Rendezvous(name, 1))),
            new Core.Ports(
                loop,
                disk,
                disk,
                disk,
                loop,
                (to, frame) -> send(to, frame, peers -> peers.receive(asReceived(frame))),
                this::publish,
                launcher,
                cargo,
                (run, done) -> done.run(),
                this));
    loop.run(() -> core.start(recovered));
  }

  /** Ends the process and its jobs at once, as a power cut does. */
  public void crash() {
    loop.kill();
  }

  /** Gives a node that is down an empty disk. */
  public void replaceDisk() {
    fleet.promises.excuse(name);
    disk = new SimDisk(fleet.random, name + "-disk-" + ++disks);
  }

  /** Submits a job. The answer goes to the consumer, or never comes. */
  public void submit(JobSpec spec, Consumer<Integer> status) {
    loop.run(
        () ->
            core.submissions()
                .submit(
                    "default",
                    spec,
                    null,
                    Reply.of(
                        accepted -> {
                          fleet.promises.acknowledged(name, spec);
                          status.accept(accepted.isNew() ? 202 : 200);
                        },
                        refusal -> status.accept(refusal.status()))));
  }

  public void submit(JobSpec.Builder spec) {
    submit(spec.build(), status -> assertThat(status).isEqualTo(202));
  }

  public void cancel(String id) {
    loop.run(() -> core.home().jobs().accepted("default", id).ifPresent(core.home()::cancel));
  }

  /** Returns whether it holds nothing for any home, in memory or on disk. */
  public boolean holdsNothing() {
    return core.worker().isIdle()
        && !core.worker().holdings().holdsOutcomesFor(home -> true)
        && disk.isQuiet();
  }

  /** Returns the job as a user would see it, or null. */
  public Job job(String id) {
    JobRecord stored = disk.job(id);
    return core.home()
        .jobs()
        .accepted("default", id)
        .map(OpenJob::toJob)
        .orElseGet(() -> stored == null ? null : stored.toJob(name, null));
  }

  /** Returns what the worker that holds one of this home's jobs says of it. */
  public String whereIs(String id) {
    Stage.Dispatched out = (Stage.Dispatched) disk.job(id).history().stage();
    return fleet.node(out.node()).core.describe(out.run());
  }

  boolean isSettled() {
    return core.home().jobs().size() == 0
        && core.marshal().isIdle()
        && core.worker().isIdle()
        && !core.worker().holdings().holdsOutcomesFor(home -> true)
        && launcher.residents() == 0
        && cargo.holders() == 0
        && disk.isQuiet();
  }

  String describe() {
    List<String> peers =
        core.peers().all().stream()
            .map(peer -> peer.profile().name() + (peer.isUp() ? " up" : " down"))
            .toList();
    List<Stage> stages =
        core.home()
            .jobs()
            .newestBefore(Long.MAX_VALUE)
            .map(job -> job.durable().history().stage())
            .toList();
    return "%s with %s: sees %s, jobs %s, %s, outcomes held %s"
        .formatted(
            name,
            disk.store,
            peers,
            stages,
            core.worker().isIdle() ? "idle" : "busy",
            core.worker().holdings().holdsOutcomesFor(home -> true));
  }

  private Frame asReceived(Frame frame) {
    if (fleet.network.garble == null) {
      return frame;
    }
    byte[] json = Wire.bytes(new Envelope(name, "", new Envelope.Framed(frame)));
    byte[] garbled = fleet.network.garble.apply(new String(json, UTF_8)).getBytes(UTF_8);
    return ((Envelope.Framed) EnvelopeDecoder.decode(garbled).orElseThrow().body()).frame();
  }

  private void publish(BoardEntry entry) {
    fleet.site(settings.site).stream()
        .filter(other -> !other.equals(this))
        .forEach(other -> send(other.name, entry, peers -> peers.learn(entry)));
    core.peers()
        .circle()
        .post(
            entry,
            (to, subscribe) -> {
              if (!fleet.node(to).settings.site.equals(settings.site)) {
                send(to, entry, peers -> peers.receive(entry, subscribe));
              }
            });
  }

  private void send(String to, Object datagram, Consumer<Peers> delivery) {
    fleet.network.tap.accept(datagram);
    fleet.node(to).receive(name, delivery);
  }

  private void receive(String from, Consumer<Peers> delivery) {
    fleet.network.carry(
        from,
        name,
        () -> {
          if (isUp()) {
            loop.run(() -> delivery.accept(core.peers()));
          }
        });
  }

  @Override
  public void jobEnded(Job job) {
    fleet.ended.accept(job);
  }

  @Override
  public void preempted() {
    preemptions++;
  }

  @Override
  public void offerDeclined() {
    declines++;
  }
}
