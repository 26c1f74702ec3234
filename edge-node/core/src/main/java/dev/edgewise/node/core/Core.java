package dev.edgewise.node.core;

import dev.edgewise.algorithms.ondisc.Fairness;
import dev.edgewise.algorithms.ondisc.Policy;
import dev.edgewise.algorithms.ondisc.internal.Observation;
import dev.edgewise.api.JobOutput;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.Batch;
import dev.edgewise.api.internal.Pipeline;
import dev.edgewise.node.core.cloud.CloudBroker;
import dev.edgewise.node.core.copies.CopiedJournal;
import dev.edgewise.node.core.copies.Copies;
import dev.edgewise.node.core.copies.TakeoverOrders;
import dev.edgewise.node.core.drain.Drainer;
import dev.edgewise.node.core.drain.Handover;
import dev.edgewise.node.core.event.EventReaders;
import dev.edgewise.node.core.event.HomeEvents;
import dev.edgewise.node.core.function.Deployments;
import dev.edgewise.node.core.function.Functions;
import dev.edgewise.node.core.function.Room;
import dev.edgewise.node.core.gang.GangController;
import dev.edgewise.node.core.gang.GangPlacer;
import dev.edgewise.node.core.gang.OldestGang;
import dev.edgewise.node.core.home.Accepted;
import dev.edgewise.node.core.home.Admissions;
import dev.edgewise.node.core.home.GangRouting;
import dev.edgewise.node.core.home.Home;
import dev.edgewise.node.core.home.HomeListings;
import dev.edgewise.node.core.home.HomeQueries;
import dev.edgewise.node.core.home.HomeSelections;
import dev.edgewise.node.core.home.Inheritance;
import dev.edgewise.node.core.home.JobQuotes;
import dev.edgewise.node.core.home.MachineTuning;
import dev.edgewise.node.core.home.Placer;
import dev.edgewise.node.core.home.Reruns;
import dev.edgewise.node.core.home.SubmissionChecks;
import dev.edgewise.node.core.home.Submissions;
import dev.edgewise.node.core.home.UnjournalledJobs;
import dev.edgewise.node.core.home.WarmUps;
import dev.edgewise.node.core.learning.Footprints;
import dev.edgewise.node.core.learning.JobSizes;
import dev.edgewise.node.core.peers.NodeView;
import dev.edgewise.node.core.peers.Peer;
import dev.edgewise.node.core.peers.PeerCalls;
import dev.edgewise.node.core.peers.Peers;
import dev.edgewise.node.core.peers.RunOwners;
import dev.edgewise.node.core.peers.SilenceTimeouts;
import dev.edgewise.node.core.port.BackgroundExecutor;
import dev.edgewise.node.core.port.Belongings;
import dev.edgewise.node.core.port.CoreMetrics;
import dev.edgewise.node.core.port.Driver;
import dev.edgewise.node.core.port.Duties;
import dev.edgewise.node.core.port.Images;
import dev.edgewise.node.core.port.InstanceDriver;
import dev.edgewise.node.core.port.JobFiles;
import dev.edgewise.node.core.port.JobStore;
import dev.edgewise.node.core.port.Journal;
import dev.edgewise.node.core.port.LogCollector;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.QueueLimit;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.core.port.Sealer;
import dev.edgewise.node.core.port.TenantLimits;
import dev.edgewise.node.core.schedule.MatchingNodes;
import dev.edgewise.node.core.schedule.Schedules;
import dev.edgewise.node.core.secret.SecretDriver;
import dev.edgewise.node.core.secret.SecretStaging;
import dev.edgewise.node.core.secret.Secrets;
import dev.edgewise.node.core.worker.AttemptHistory;
import dev.edgewise.node.core.worker.ColocationModel;
import dev.edgewise.node.core.worker.RunTimes;
import dev.edgewise.node.core.worker.Worker;
import dev.edgewise.node.model.event.EventQueries;
import dev.edgewise.node.model.job.Queries;
import dev.edgewise.node.model.journal.Notes;
import dev.edgewise.node.model.journal.Recovered;
import dev.edgewise.node.model.journal.Topic;
import dev.edgewise.node.model.node.BoardEntry;
import dev.edgewise.node.model.node.NodeLoad;
import dev.edgewise.node.model.node.NodeProfile;
import dev.edgewise.node.model.peer.Envelope;
import dev.edgewise.node.model.peer.PeerMessage;
import dev.edgewise.node.model.peer.SessionFrame;
import dev.edgewise.node.model.run.Assignment;
import dev.edgewise.node.model.run.GangPosition;
import dev.edgewise.node.model.run.RunId;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Joins a node's state machines. It lives on one {@link Loop} and meets the world only through its
 * ports, so a live node and a simulated one run the same code.
 */
public final class Core implements JobIntake, NodeStatus {
  private static final Topic<String> MEMBERSHIP = new Topic<>("membership", String.class);
  private static final long TICK_MICROS = 50_000;
  private static final long SLOW_TICK_MICROS = NodeLoad.IDLE_REPORT_MICROS;

  /**
   * How a node schedules.
   *
   * @param membership changes whenever the node joins or leaves a fleet
   * @param coordinator empty outside a fleet; it changes with a takeover
   * @param gangPauseAfter how long the jobs in a slot may go on once a gang has claimed it
   * @param warmBytes the most memory for instances of functions, unless calls need more
   * @param cloud only for a coordinator or its standby
   */
  public record Settings(
      String membership,
      Supplier<Optional<String>> coordinator,
      QueueLimit limit,
      TenantLimits tenants,
      SilenceTimeouts timeouts,
      Copies.Settings copies,
      Policy policy,
      Fairness fairness,
      double caution,
      GangPlacer gangPlacer,
      Duration gangPauseAfter,
      long warmBytes,
      CloudBroker.@Nullable Tiers cloud) {}

  /**
   * The world outside.
   *
   * @param board takes this node's entries for its site, and must not block
   * @param trusted holds for every node that has not been revoked
   * @param cellsGovern says whether the coordinator divides the devices among tenants' cells
   * @param rendezvous gives an address at which a gang's rank 0 can listen
   * @param belongings what a drain hands on, besides jobs, secrets and functions
   */
  public record Ports(
      Loop loop,
      CopiedJournal journal,
      BackgroundExecutor background,
      Consumer<BoardEntry> board,
      Predicate<String> trusted,
      BooleanSupplier cellsGovern,
      Driver<Assignment> driver,
      InstanceDriver instances,
      Supplier<GangPosition.Rendezvous> rendezvous,
      JobFiles files,
      Images images,
      LogCollector logs,
      Sealer sealer,
      List<Belongings> belongings,
      Duties duties,
      CoreMetrics metrics) {}

  private final NodeProfile profile;
  private final Settings settings;
  private final Journal journal;
  private final Loop loop;
  private final Predicate<String> trusted;
  private final Peers peers;
  private final PeerCalls calls;
  private final RunTimes runTimes;
  private final JobSizes sizes;
  private final Secrets secrets;
  private final Functions functions;
  private final Worker worker;
  private final GangController gangs;
  private final Placer placer;
  private final Home home;
  private final Submissions submissions;
  private final Admissions admissions;
  private final Schedules schedules;
  private final EventReaders eventReaders;
  private final Handover handover;
  private final Drainer drainer;
  private final LoadPublisher publisher;
  private final Rebalancer rebalancer;
  private final MessageRouter router;
  private final RunOwners owners;
  private final OrphanedRuns orphans;
  private final Copies copies;
  private final Copies.Work work;
  private @Nullable CloudBroker broker;
  private long slowTickAt;
  private boolean stopped;

  /** The peers and the calls are made first, since some ports need them too. */
  public Core(Settings settings, Ports ports, Peers peers, PeerCalls calls) {
    this.peers = peers;
    this.calls = calls;
    profile = peers.self();
    this.settings = settings;
    journal = ports.journal();
    loop = ports.loop();
    trusted = ports.trusted();
    String name = profile.name();
    UnjournalledJobs store = new UnjournalledJobs(ports.journal(), loop);
    owners = new RunOwners(peers, journal);
    runTimes = new RunTimes(loop, journal, settings.caution());
    sizes = new JobSizes(loop, journal, settings.tenants());
    secrets =
        new Secrets(
            new Secrets.Parts(loop, journal, ports.sealer(), peers, calls, ports.trusted()));
    copies =
        new Copies(
            new Copies.Parts(
                settings.copies(),
                loop,
                ports.journal(),
                peers,
                calls,
                owners,
                ports.files(),
                secrets,
                ports.duties(),
                settings.coordinator(),
                ports.trusted()));
    SecretStaging staging = new SecretStaging(ports.files(), secrets, loop);
    functions =
        new Functions(
            new Functions.Parts(
                loop,
                journal,
                peers,
                calls,
                secrets,
                staging,
                ports.images(),
                ports.instances(),
                ports.metrics(),
                this::ownView,
                this::room,
                settings.warmBytes()));
    worker =
        new Worker(
            new Worker.Parts(
                profile,
                loop,
                journal,
                this::send,
                new SecretDriver(ports.driver(), staging, loop),
                staging,
                ports.images(),
                functions.instances(),
                owners,
                peers::ownTime,
                ports.metrics(),
                runTimes,
                sizes,
                ports.rendezvous()),
            settings.limit(),
            settings.policy(),
            settings.fairness(),
            settings.gangPauseAfter(),
            settings.timeouts().giveUpAfter());
    gangs =
        new GangController(
            new GangController.Parts(
                profile,
                loop,
                journal,
                this::send,
                calls,
                settings.coordinator(),
                ports.cellsGovern(),
                this::nodes,
                settings.gangPlacer(),
                ports.background()),
            settings.timeouts());
    placer =
        new Placer(
            name,
            new GangRouting(settings.coordinator(), ports.cellsGovern(), this::nodes),
            this::nodes,
            new WarmUps(calls),
            new JobQuotes.Pricing(
                ports.files(),
                sizes,
                functions.definitions(),
                settings.caution(),
                settings.policy()));
    MachineTuning tuning = new MachineTuning(settings.coordinator(), calls);
    home =
        new Home(
            new Home.Parts(
                profile,
                loop,
                store,
                this::send,
                placer,
                ports.files(),
                ports.logs(),
                ports.metrics(),
                copies.custody(),
                tuning::report),
            settings.limit(),
            settings.tenants(),
            settings.timeouts());
    submissions = new Submissions(name, home, store, loop, settings.limit(), settings.tenants());
    SubmissionChecks checks =
        new SubmissionChecks(
            submissions, placer, ports.files(), secrets, functions.definitions(), calls, tuning);
    admissions = new Admissions(home, submissions, checks, placer, store, loop);
    schedules =
        new Schedules(
            new Schedules.Parts(
                loop,
                journal,
                peers,
                calls,
                ports.files(),
                home.jobs(),
                admissions,
                new MatchingNodes(peers, calls),
                submissions::obstacle,
                copies.custody()::isInDoubt,
                ports.trusted()));
    eventReaders = new EventReaders(new EventReaders.Parts(loop, peers, calls, ports.trusted()));
    handover =
        new Handover(
            new Handover.Parts(
                loop,
                peers,
                calls,
                store,
                ports.files(),
                home,
                submissions,
                Stream.concat(
                        Stream.of(copies, secrets.belongings(), functions),
                        ports.belongings().stream())
                    .toList(),
                worker::isIdle,
                ports.trusted()));
    drainer =
        new Drainer(
            new Drainer.Parts(
                loop,
                peers,
                home,
                submissions,
                secrets,
                functions,
                schedules.handover(),
                worker,
                gangs,
                handover,
                ports.trusted()));
    publisher =
        new LoadPublisher(
            loop, worker.view(), ports.board().andThen(peers::post), home::boardChanged);
    rebalancer = new Rebalancer(peers, loop, worker.waiting(), placer, this::send);
    worker.onSlotFreed(this::askForWork);
    router =
        new MessageRouter(
            loop, peers, home, worker, gangs, () -> Optional.ofNullable(broker), owners, copies);
    orphans = new OrphanedRuns(loop, owners, router, settings.timeouts().giveUpAfter());
    work =
        new Copies.Work(
            home,
            new Inheritance(name, home, submissions, store, loop),
            handover,
            schedules.handover(),
            worker,
            store::holds,
            worker.held()::mayHaveStarted,
            router::reportAgain);
    worker.view().showCopies(copies::status);
    serveQueries(store);
  }

  private void serveQueries(JobStore store) {
    HomeQueries jobs = new HomeQueries(profile.name(), home, store, calls, loop);
    HomeListings lists = new HomeListings(home, store);
    calls.serve(Queries.GetJob.class, jobs::get);
    calls.serve(Queries.CancelJob.class, jobs::cancel);
    calls.serve(Queries.ExplainJob.class, jobs::explain);
    HomeSelections selections = new HomeSelections(profile.name(), home, store, loop);
    calls.serve(Queries.CountJobs.class, selections::count);
    calls.serve(Queries.CancelJobs.class, selections::cancel);
    calls.serve(
        Queries.RerunJobs.class, new Reruns(profile.name(), store, admissions, loop)::rerun);
    calls.serve(EventQueries.Read.class, home.events()::read);
    calls.serve(Queries.ListJobs.class, lists::list);
    calls.serve(Queries.RecentJobs.class, lists::recent);
    calls.serve(Queries.Adopt.class, handover::adopt);
    calls.serve(Queries.GetCells.class, gangs::usage);
    calls.serve(
        Queries.CheckGang.class,
        (gang, fits) ->
            gangs.check(
                gang,
                peers.homes().size() <= peers.all().size() + 1,
                broker == null ? List.of() : broker.rentable(gang.gang()),
                fits));
    calls.serveAtOnce(OldestGang.class, gangs::hear);
    calls.serveAtOnce(Queries.Drain.class, query -> drainer.drain());
    calls.serveAtOnce(Queries.DrainForRestart.class, query -> drainer.drainForRestart());
    calls.serveAtOnce(Queries.DescribeRun.class, query -> router.describe(query.run()));
    calls.serveAtOnce(Queries.Reaches.class, query -> !peers.isDown(query.node()));
    calls.serveAtOnce(
        Queries.GetDelays.class,
        query ->
            new Queries.Delays(
                peers.all().stream()
                    .collect(Collectors.toMap(peer -> peer.profile().name(), Peer::delayMicros))));
  }

  /** Runs batch jobs beside those that they slow least. Call it before {@link #start}. */
  public void colocate(Footprints footprints, ColocationModel model) {
    worker.colocate(footprints, model);
  }

  /** Takes up what the journal held, and begins to run. */
  public void start(Recovered recovered) {
    runTimes.recover(recovered.notes());
    sizes.recover(recovered.notes());
    secrets.recover(recovered.notes());
    functions.recover(recovered.notes());
    peers.start(recovered.notes(), new PeerListener());
    owners.recover(recovered.notes());
    if (profile.rental() != null) {
      String reason = "it is a cloud machine, and may be released at any time";
      submissions.close(reason);
      secrets.close(reason);
      functions.close(reason);
    }
    if (settings.cloud() != null) {
      broker =
          CloudBroker.start(
              settings.cloud(),
              new CloudBroker.Parts(loop, peers, calls, this::send, this::report));
      worker.view().advertise(broker::cloudOffers);
      settings.cloud().role().onTakeover(gangs::endInherited);
    }
    worker.recover(recovered.runs());
    gangs.recover(recovered.notes());
    copies.start(recovered, work);
    if (recovered.highestKey() > 0) {
      home.events().restarted();
    }
    schedules.recover(recovered.notes());
    checkMembership(recovered.notes());
    sessionStarted(profile.name(), profile.store());
    tick();
    handover.resume();
  }

  // Workers drop their records of a home that has left the fleet. Offered again after it rejoins,
  // an attempt could start a second time.
  private void checkMembership(Notes notes) {
    List<String> before = notes.under(MEMBERSHIP);
    if (!before.contains(settings.membership())) {
      if (!before.isEmpty()) {
        home.loseRunsElsewhere(
            profile.name() + " has joined or left a fleet since it sent the job");
      }
      noteMembership();
    }
  }

  // Not while jobs are parked, or a restart would take up their attempts.
  private void noteMembership() {
    if (home.custody().isInDoubt()) {
      loop.after(SLOW_TICK_MICROS, this::noteMembership);
    } else {
      journal.put(MEMBERSHIP, "key", settings.membership());
    }
  }

  /** Takes an envelope whose sender the transport has proven. */
  public void receive(String from, Envelope envelope) {
    if (envelope instanceof SessionFrame frame) {
      peers.receive(from, frame);
    } else if (!(envelope instanceof Envelope.Posted posted)) {
      calls.receive(from, envelope);
    } else if (posted.entry().profile().name().equals(from)) {
      peers.receive(posted.entry(), posted.subscribes());
    }
  }

  /**
   * Stops as {@link Drainer#shutDown} says, and then ends its heartbeats and saves what it has
   * learned.
   */
  public void shutDown(Duration grace, Duration killAfter, Runnable done) {
    drainer.shutDown(
        grace,
        killAfter,
        () ->
            copies.stop(
                () -> {
                  stopped = true;
                  runTimes.save();
                  sizes.save();
                  done.run();
                }));
  }

  /** Has nothing more to do with the nodes that the fleet no longer trusts, in reach or not. */
  public void expel(Predicate<String> revoked) {
    peers.all().stream()
        .map(peer -> peer.profile().name())
        .filter(revoked)
        .toList()
        .forEach(this::expel);
    router.abandon(run -> revoked.test(owners.nameOf(run)));
    home.cancelCopiesFor(revoked);
  }

  private void expel(String node) {
    boolean wasRented = peers.profileOf(node).map(NodeProfile::rental).isPresent();
    peers.forget(node);
    if (wasRented) {
      home.machineGone(node);
      gangs.machineGone(node);
    }
  }

  /** Returns whether no attempt, outcome or gang is here, for any home. */
  public boolean holdsNothing() {
    return drainer.holdsNothingFor(anyHome -> true);
  }

  public Secrets secrets() {
    return secrets;
  }

  public Deployments functions() {
    return functions.deployments();
  }

  public HomeEvents events() {
    return home.events();
  }

  public EventReaders eventReaders() {
    return eventReaders;
  }

  public TakeoverOrders takeovers() {
    return copies.orders();
  }

  public Schedules schedules() {
    return schedules;
  }

  /** Changes the policy of an idle node. */
  public void use(Policy policy) {
    worker.use(policy);
    placer.use(policy);
  }

  @Override
  public void submit(String tenant, JobSpec job, Reply<Accepted> reply) {
    drainer.gate().pass(tenant, List.of(job), reply, next -> admissions.submit(tenant, job, next));
  }

  @Override
  public void submit(String tenant, Pipeline pipeline, Reply<List<Accepted>> reply) {
    drainer
        .gate()
        .pass(tenant, pipeline.jobs(), reply, next -> admissions.submit(tenant, pipeline, next));
  }

  @Override
  public void plan(String tenant, Pipeline pipeline, Reply<Pipeline.Plan> reply) {
    admissions.plan(tenant, pipeline, reply);
  }

  @Override
  public void earlierSpec(String tenant, String id, Reply<Optional<JobSpec>> reply) {
    submissions.earlierSpec(tenant, id, reply);
  }

  @Override
  public List<Batch.Share> split(String tenant, JobSpec whole, long units) {
    return placer.split(tenant, whole, units);
  }

  @Override
  public Optional<String> obstacle() {
    return drainer.gate().obstacle();
  }

  @Override
  public BoardEntry report() {
    return worker.view().report();
  }

  @Override
  public int unfinishedJobs() {
    return home.jobs().size();
  }

  @Override
  public long tasksToCome() {
    return home.tasksToCome();
  }

  @Override
  public boolean holds(RunId run) {
    return worker.held().holds(run);
  }

  @Override
  public boolean awaitsStart(RunId run) {
    return worker.held().awaitsStart(run);
  }

  @Override
  public Set<String> objectsInUse() {
    return Stream.of(
            worker.held().unclaimedOutputs().map(JobOutput::sha256),
            home.objectsInUse(),
            schedules.objectsInUse(),
            copies.objectsInUse(),
            functions.objectsInUse())
        .flatMap(digests -> digests)
        .collect(Collectors.toSet());
  }

  @Override
  public List<String> runningKinds() {
    return worker.view().runningKinds();
  }

  @Override
  public AttemptHistory.Extract recentAttempts(
      @Nullable String tenant, Duration window, int limit) {
    return worker.history().extract(tenant, window, limit);
  }

  private NodeView ownView() {
    return worker.view();
  }

  private Room room() {
    return worker.room();
  }

  private List<NodeView> nodes() {
    List<NodeView> all = new ArrayList<>();
    all.add(worker.view());
    peers.quoted().forEach(all::add);
    return all;
  }

  private void askForWork() {
    if (placer.movesJobs()
        && peers.all().stream().anyMatch(peer -> peer.entry().load().queued() > 0)) {
      publisher.askForWork();
    }
  }

  private void send(String node, PeerMessage message) {
    router.send(node, message);
  }

  private void sessionStarted(String node, String store) {
    copies.sessionStarted(node);
    worker.sessionStarted(node);
    router.reportAgain(node);
    gangs.sessionStarted(node, store);
    home.sessionStarted(node, store);
    secrets.sessionStarted(node);
    functions.sessionStarted(node);
  }

  private void tick() {
    if (stopped) {
      return;
    }
    loop.after(TICK_MICROS, this::tick);
    peers.tick();
    worker.tick();
    copies.tick();
    rebalancer.review();
    boolean slowTick = loop.nowMicros() >= slowTickAt;
    if (slowTick) {
      slowTickAt = loop.nowMicros() + SLOW_TICK_MICROS;
      home.tick();
      home.loseRunsAt(node -> peers.isTakenOver(node) && !trusted.test(node));
      owners.tick();
      orphans.tick();
      secrets.tick();
      functions.tick();
      schedules.tick();
      peers.review(
          () ->
              Stream.of(
                      home.partners(),
                      copies.partners(),
                      router.runs().map(owners::nameOf),
                      gangs.nodes())
                  .flatMap(nodes -> nodes)
                  .collect(Collectors.toCollection(TreeSet::new)),
          home.hasUnplaced());
      gangs.tick(worker.view()::report);
      if (broker != null) {
        gangs.rent(broker, worker.view()::report);
      }
      worker.reportGangs();
    }
    publisher.tick(slowTick, !peers.all().isEmpty());
  }

  private final class PeerListener implements Peers.Listener {
    @Override
    public void sessionStarted(String peer, String store) {
      Core.this.sessionStarted(peer, store);
    }

    @Override
    public void sessionEnded(String peer) {
      worker.sessionEnded(peer);
      gangs.sessionEnded(peer);
      home.sessionEnded(peer);
    }

    @Override
    public void received(String peer, PeerMessage message) {
      router.receive(peer, message);
    }

    @Override
    public void boardChanged() {
      home.boardChanged();
    }

    @Override
    public void roomAppeared() {
      loop.later(rebalancer::review);
    }

    @Override
    public void observed(Observation observation) {
      sizes.learn(observation);
    }
  }
}
