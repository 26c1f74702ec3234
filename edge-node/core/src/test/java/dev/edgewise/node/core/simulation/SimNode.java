package dev.edgewise.node.core.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.algorithms.ondisc.Fairness;
import dev.edgewise.algorithms.ondisc.Policy;
import dev.edgewise.api.Job;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.Admin;
import dev.edgewise.api.internal.Pipeline;
import dev.edgewise.api.internal.Spend;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.api.internal.format.ImageName;
import dev.edgewise.node.core.Core;
import dev.edgewise.node.core.copies.CopiedJournal;
import dev.edgewise.node.core.copies.Copies;
import dev.edgewise.node.core.gang.SharedGangPlacer;
import dev.edgewise.node.core.peers.PeerCalls;
import dev.edgewise.node.core.peers.PeerSampler;
import dev.edgewise.node.core.peers.Peers;
import dev.edgewise.node.core.peers.SilenceTimeouts;
import dev.edgewise.node.core.port.CoreMetrics;
import dev.edgewise.node.core.port.Duties;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.QueueLimit;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.core.port.TenantLimits;
import dev.edgewise.node.model.job.JobRecord;
import dev.edgewise.node.model.job.Queries;
import dev.edgewise.node.model.job.Stage;
import dev.edgewise.node.model.journal.Notes;
import dev.edgewise.node.model.journal.Recovered;
import dev.edgewise.node.model.journal.Topic;
import dev.edgewise.node.model.node.AllowList;
import dev.edgewise.node.model.node.BoardEntry;
import dev.edgewise.node.model.node.Containment;
import dev.edgewise.node.model.node.CopyStatus;
import dev.edgewise.node.model.node.NodeProfile;
import dev.edgewise.node.model.node.Protocol;
import dev.edgewise.node.model.node.Rental;
import dev.edgewise.node.model.peer.Envelope;
import dev.edgewise.node.model.peer.Query;
import dev.edgewise.node.model.run.GangPosition;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** One machine: a disk that lasts, and a real {@link Core} for as long as its process lives. */
public final class SimNode implements CoreMetrics {
  /** What a test may change before the node starts. */
  public static final class Settings {
    public int slots = 1;
    public List<Integer> gpus = List.of();
    public String site = "site";
    public PeerSampler.Size sampler = PeerSampler.Size.EVERYONE;
    public String coordinator;
    public boolean cloudTiers;
    public Rental rental;
    public String membership = "first";
    public Duration reserveAfter = Duration.ofSeconds(5);
    public Duration pauseAfter = Duration.ofSeconds(1);
    public double speed = 1;
    public long memoryBytes = 1000;
    public long warmBytes = Long.MAX_VALUE;
    public Map<String, String> labels = Map.of();
    public QueueLimit limit = new QueueLimit(200_000, Long.MAX_VALUE);
    public TenantLimits tenants = TenantLimits.EQUAL;
    public SilenceTimeouts timeouts =
        new SilenceTimeouts(Duration.ofSeconds(30), Duration.ofMinutes(10));
    public Copies.Settings copies =
        new Copies.Settings(1, Duration.ofSeconds(10), Duration.ofMinutes(10), 64 << 20);
    public Duties duties = Duties.NONE;
    public Policy policy = Policy.ONDISC_PLUS;
    public Fairness fairness = Fairness.NONE;
    public double caution = 1;
    public int stepsPerTurn = 256;
    public Protocol protocol = Protocol.CURRENT;
    public Containment containment = Containment.NONE;

    /** The images on its disk, which a pull adds to. */
    public final Set<ImageName> images = new HashSet<>();

    /** May change while the node runs, which steps its wall clock. */
    public long clockSkewMicros;

    /** May change while the node runs, as a new roster does. */
    public boolean cellsGovern;

    public String secretsKey = "first";
    public long storeOutputsMicros;
    public long transferMicros = 100_000;
    public boolean roomForOutputs = true;
    public double transferFailureRate;
  }

  public final String name;
  public final Settings settings = new Settings();
  public int preemptions;
  public int declines;
  public int moves;

  private final SimFleet fleet;
  private int disks;
  int starts;

  /** The digests of the files on its disk. */
  final Set<String> collected = new HashSet<>();

  SimDisk disk;
  SimLoop loop;
  SimDriver driver;
  SimJobFiles jobFiles;
  SimImages images;
  SimInstances instances;
  public Core core;
  Peers peers;
  PeerCalls calls;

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

  public Peers peers() {
    return peers;
  }

  public int attemptsWithInputs() {
    return jobFiles.holders();
  }

  public SimInstances instances() {
    return instances;
  }

  public SimDriver driver() {
    return driver;
  }

  public void start() {
    starts++;

    loop =
        new SimLoop(
            fleet.time,
            settings,
            () -> {
              if (fleet.checksPromises) {
                fleet.promises.check(this);
              }
            });
    Recovered recovered = disk.open(loop);
    disk.incarnation = Math.max(disk.incarnation + 1, loop.wallTime().toEpochMilli());
    Map<String, String> labels = new HashMap<>(settings.labels);
    labels.put("node", name);
    labels.put("site", settings.site);
    NodeProfile profile =
        new NodeProfile(
            name,
            settings.site,
            disk.store,
            disk.incarnation,
            "",
            0,
            Math.max(settings.slots, settings.gpus.size()),
            settings.gpus,
            settings.speed,
            labels,
            true,
            List.of(),
            settings.memoryBytes,
            0,
            AllowList.NONE,
            settings.rental,
            settings.protocol,
            settings.containment);
    jobFiles = new SimJobFiles(fleet, this);
    images = new SimImages(loop, settings);
    driver =
        new SimDriver(
            profile, loop, jobFiles, settings.storeOutputsMicros, fleet.promises::started);
    instances = new SimInstances(profile, loop, jobFiles, fleet.promises::started);
    peers = new Peers(profile, loop, this::send, disk, settings.caution, settings.sampler);
    calls = new PeerCalls(peers, loop, this::send);
    CopiedJournal journal = new CopiedJournal(disk);
    core =
        new Core(
            new Core.Settings(
                settings.membership,
                () -> Optional.ofNullable(settings.coordinator),
                settings.limit,
                settings.tenants,
                settings.timeouts,
                settings.copies,
                settings.policy,
                settings.fairness,
                settings.caution,
                new SharedGangPlacer(settings.reserveAfter),
                settings.pauseAfter,
                settings.warmBytes,
                settings.cloudTiers ? fleet.cloud.tiers(this, journal, recovered.notes()) : null),
            new Core.Ports(
                loop,
                journal,
                loop,
                this::publish,
                node -> !fleet.cloud.revoked.contains(node),
                () -> settings.cellsGovern,
                driver,
                instances,
                () -> new GangPosition.Rendezvous(name, 1),
                jobFiles,
                images,
                (run, done) -> done.run(),
                new SimSealer(settings.secretsKey),
                List.of(),
                fleet.cloud.duties(this),
                this),
            peers,
            calls);
    loop.run(
        () -> {
          core.start(recovered);
          core.expel(fleet.cloud.revoked::contains);
        });
  }

  /** Ends the process and its jobs at once, as a power cut does. */
  public void crash() {
    loop.kill();
  }

  /** Does what the harshest retention would. */
  public void dropFinishedJobs() {
    disk.dropFinishedJobs();
  }

  /** Gives a node that is down an empty disk. */
  public void replaceDisk() {
    disk =
        new SimDisk(
            fleet.random,
            name + "-disk-" + ++disks,
            job -> {
              if (fleet.checksPromises) {
                fleet.promises.written(this, job);
              }
            },
            fleet.promises::written);
    collected.clear();
    if (disks > 1 && fleet.checksPromises) {
      fleet.promises.diskLost(this);
    }
  }

  /** Submits a job. The answer goes to the consumer, or never comes. */
  public void submit(JobSpec typed, Consumer<Integer> status) {
    submit("default", typed, status);
  }

  /** Submits a tenant's job. Its id must differ from those of other tenants' jobs at this home. */
  public void submit(String tenant, JobSpec typed, Consumer<Integer> status) {
    JobSpec spec = Wire.readBack(typed, JobSpec.class);
    fleet.promises.sent(spec);
    loop.run(
        () ->
            core.submit(
                tenant,
                spec,
                Reply.of(
                    accepted -> {
                      fleet.promises.acknowledged(this, spec, accepted.job().copies());
                      status.accept(accepted.isNew() ? 202 : 200);
                    },
                    refusal -> status.accept(refusal.status()))));
  }

  void submit(Pipeline pipeline, Consumer<Integer> status) {
    pipeline.jobs().forEach(fleet.promises::sent);
    loop.run(
        () ->
            core.submit(
                "default",
                pipeline,
                Reply.of(
                    accepted -> {
                      accepted.forEach(
                          each ->
                              fleet.promises.acknowledged(
                                  this, each.job().spec(), each.job().copies()));
                      status.accept(202);
                    },
                    refusal -> status.accept(refusal.status()))));
  }

  /** Asks this node, and does not wait for the answer. */
  void tell(Query<?> query) {
    loop.run(() -> calls.ask(name, query, Reply.ignored()));
  }

  public void submit(JobSpec.Builder spec) {
    submit("default", spec);
  }

  public void submit(String tenant, JobSpec.Builder spec) {
    submit(tenant, spec.build(), status -> assertThat(status).isEqualTo(202));
  }

  public void cancel(String id) {
    tell(new Queries.CancelJob(tenantOf(id), id));
  }

  private String tenantOf(String id) {
    JobRecord stored = disk.job(id);
    return stored == null ? "default" : stored.tenant();
  }

  /** Asks a node, and lets time pass until it has answered. A refusal is thrown. */
  public <T> T ask(String node, Query<T> query) {
    return await(reply -> calls.ask(node, query, reply));
  }

  /** Takes a step on its loop, and lets time pass until the answer. A refusal is thrown. */
  public <T> T await(Consumer<Reply<T>> step) {
    CompletableFuture<T> answer = new CompletableFuture<>();
    loop.run(() -> step.accept(Reply.of(answer::complete, answer::completeExceptionally)));
    assertThat(fleet.time.runUntil(answer::isDone, Duration.ofMinutes(1))).isTrue();
    return answer.join();
  }

  /** Returns the notes that are on its disk. */
  public Notes notes() {
    return disk.notes();
  }

  /** Returns all that its journal says was spent on a tier. */
  public double spent(String tier) {
    return disk.notes().under(new Topic<>("spend", Spend.Charge.class)).stream()
        .filter(charge -> charge.tier().equals(tier))
        .mapToDouble(charge -> charge.cost().doubleValue())
        .sum();
  }

  /** Begins its drain, unless that has begun, and says how far it is. */
  public Admin.DrainStatus drain() {
    return ask(name, new Queries.Drain());
  }

  public CopyStatus copies() {
    return core.report().load().copies();
  }

  /** Gives an operator's word that a node is dead. */
  public Admin.TakeoverReport takeOver(String dead) {
    return await(reply -> core.takeovers().order(dead, reply));
  }

  /** Returns whether it holds nothing for any home, in memory or on disk. */
  public boolean holdsNothing() {
    return core.holdsNothing() && disk.isQuiet();
  }

  /** Returns what its disk has of a job, or null. */
  public JobRecord stored(String id) {
    return disk.job(id);
  }

  /** Returns whether its disk has a job in a copy that could be taken over. */
  public boolean hasCopyOf(String id) {
    return disk.hasCopyOf(id);
  }

  /** Returns the job as a user would see it, or null. */
  public Job job(String id) {
    JobRecord stored = disk.job(id);
    if (stored == null || stored.history().isOver() || !isUp()) {
      return stored == null ? null : stored.toJob(name, null);
    }
    return ask(name, new Queries.GetJob(stored.tenant(), id, Duration.ZERO)).job();
  }

  /** Returns what the worker that holds one of this home's jobs says of it. */
  public String whereIs(String id) {
    Stage.Dispatched out = (Stage.Dispatched) disk.job(id).history().stage();
    return fleet.node(out.node()).ask(out.node(), new Queries.DescribeRun(out.run()));
  }

  boolean isSettled() {
    if (settings.rental != null) {
      return !isUp();
    }
    return core.unfinishedJobs() == 0
        && driver.residents() == 0
        && instances.busy() == 0
        && jobFiles.holders() == 0
        && holdsNothing();
  }

  String describe() {
    return "%s with %s: sees %s, jobs %s, holds %s"
        .formatted(
            name,
            disk.store,
            peers.all().stream()
                .map(peer -> peer.profile().name() + (peer.isUp() ? " up" : " down"))
                .toList(),
            disk.unfinished().stream().map(job -> job.id() + " " + job.history().stage()).toList(),
            (core.holdsNothing() ? "nothing" : "runs") + ", " + copies());
  }

  private void publish(BoardEntry entry) {
    fleet.site(settings.site).stream()
        .filter(other -> !other.equals(this))
        .forEach(other -> carry(other, entry, () -> other.peers.learn(entry)));
  }

  private void send(String to, Envelope envelope) {
    SimNode other = fleet.node(to);
    if (!(envelope instanceof Envelope.Posted && other.settings.site.equals(settings.site))) {
      carry(other, envelope, () -> other.core.receive(name, fleet.network.asReceived(envelope)));
    }
  }

  private void carry(SimNode to, Object datagram, Runnable delivery) {
    fleet.network.tap.accept(datagram);
    fleet.network.carry(
        name,
        to.name,
        () -> {
          if (to.isUp() && !fleet.cloud.revoked.contains(name)) {
            to.loop.run(delivery);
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

  @Override
  public void jobMoved() {
    moves++;
  }
}
