package dev.edgewise.node.core;

import dev.edgewise.api.JobState;
import dev.edgewise.node.core.cloud.CloudBroker;
import dev.edgewise.node.core.copies.Copies;
import dev.edgewise.node.core.gang.GangController;
import dev.edgewise.node.core.home.Home;
import dev.edgewise.node.core.peers.Peers;
import dev.edgewise.node.core.peers.RunOwners;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.worker.Worker;
import dev.edgewise.node.model.node.NodeLoad;
import dev.edgewise.node.model.peer.PeerMessage;
import dev.edgewise.node.model.run.AttemptOutcome;
import dev.edgewise.node.model.run.RunId;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes each message to the part of the node that it is for. */
final class MessageRouter {
  private static final Logger LOG = LoggerFactory.getLogger(MessageRouter.class);
  private static final int MAX_COMPLAINTS = 1_000;
  private static final int MAX_DECLINED = 20_000;

  private final String name;
  private final Loop loop;
  private final Peers peers;
  private final Home home;
  private final RunOwners owners;
  private final Copies copies;
  private final Worker worker;
  private final GangController controller;
  private final Supplier<Optional<CloudBroker>> broker;
  private final Set<String> complaints = new HashSet<>();

  /** The latest runs that this node has declined. A repeat of an offer may cross its answer. */
  private final Set<RunId> declined = new LinkedHashSet<>();

  /** The supplier has a broker only at a coordinator. */
  MessageRouter(
      Loop loop,
      Peers peers,
      Home home,
      Worker worker,
      GangController controller,
      Supplier<Optional<CloudBroker>> broker,
      RunOwners owners,
      Copies copies) {
    this.owners = owners;
    this.copies = copies;
    this.name = peers.self().name();
    this.loop = loop;
    this.peers = peers;
    this.home = home;
    this.worker = worker;
    this.controller = controller;
    this.broker = broker;
  }

  /** Sends a message to any node, this one included. A report goes to whoever owns its run now. */
  void send(String addressee, PeerMessage message) {
    if (message instanceof PeerMessage.Declined
        && declined.add(message.run())
        && declined.size() > MAX_DECLINED) {
      declined.remove(declined.iterator().next());
    }
    String node = message instanceof PeerMessage.ToHome ? owners.nameOf(message.run()) : addressee;
    if (!node.equals(name)) {
      peers.send(node, message);
    } else if (message instanceof PeerMessage.ToWorker) {
      receive(name, message);
    } else {
      // Deferred, so that the home is never entered in the middle of one of its own steps.
      loop.later(() -> receive(name, message));
    }
  }

  void receive(String from, PeerMessage message) {
    if (message instanceof PeerMessage.ToWorker && !owners.isOwner(from, message.run())) {
      // The fence: it comes from a home that has been taken over, and does not know yet.
      return;
    }
    if (message instanceof PeerMessage.Owns owns) {
      copies.receive(from, owns);
    } else if (message instanceof PeerMessage.Offer offer) {
      consider(offer);
    } else if (message instanceof PeerMessage.Withdraw) {
      controller.withdraw(message.run(), worker.view()::report);
      worker.withdraw(message.run());
    } else if (message instanceof PeerMessage.Forget) {
      controller.forget(message.run());
      broker.get().ifPresent(cloud -> cloud.forget(message.run()));
      worker.forget(message.run());
    } else if (message instanceof PeerMessage.ToHome report) {
      if (report instanceof PeerMessage.Declined refusal) {
        peers.learn(refusal.worker());
      }
      if (report.run().ofGangWorker()) {
        controller.receive(from, report);
      } else {
        home.receive(from, report);
      }
    } else if (message instanceof PeerMessage.Unreadable unreadable) {
      failUnreadable(from, unreadable);
    } else {
      throw new IllegalArgumentException("nothing takes " + message.getClass());
    }
  }

  /** Tells their owners again of all the runs that a home dispatched. */
  void reportAgain(String dispatcher) {
    worker.reportAgain(dispatcher);
    controller.reportAgain(dispatcher);
    broker.get().ifPresent(cloud -> cloud.sessionStarted(dispatcher));
  }

  /** Returns the runs that this node holds as a worker, a gang controller or a broker. */
  Stream<RunId> runs() {
    return Stream.of(
            worker.held().runs(),
            controller.runs(),
            broker.get().stream().flatMap(CloudBroker::runs))
        .flatMap(runs -> runs);
  }

  /** Ends and frees runs without their owners' word, which will never come. */
  void abandon(Predicate<RunId> which) {
    Set<RunId> runs = runs().filter(which).collect(Collectors.toCollection(LinkedHashSet::new));
    runs.forEach(owners::abandon);
    runs.forEach(controller::forget);
    broker.get().ifPresent(cloud -> runs.forEach(cloud::forget));
    worker.expel(runs::contains);
  }

  /** Says what a run that was sent here is doing, to follow "it is". */
  String describe(RunId run) {
    return controller
        .describe(run)
        .or(() -> broker.get().flatMap(cloud -> cloud.describe(run)))
        .orElseGet(() -> worker.describe(run));
  }

  private void consider(PeerMessage.Offer offer) {
    // Before the declines, since the former home may have heard of one, and run the job elsewhere.
    if (owners.mayHaveStarted(offer.run()) && !holds(offer.run())) {
      send(
          offer.run().home(),
          new PeerMessage.Finished(
              offer.run(),
              AttemptOutcome.unreported(
                  JobState.LOST,
                  name
                      + " no longer holds the attempt, which may have run before its home was taken over")));
    } else if (declined.contains(offer.run())) {
      send(offer.run().home(), new PeerMessage.Declined(offer.run(), worker.view().report()));
    } else if (offer.cloudOffer() != null) {
      broker.get().orElseThrow().consider(offer);
    } else if (offer.assignment().spec().workers() == null
        || offer.assignment().position() != null) {
      worker.consider(offer);
    } else if (worker.view().intake() == NodeLoad.Intake.DRAINING
        && controller.describe(offer.run()).isEmpty()) {
      send(offer.run().home(), new PeerMessage.Declined(offer.run(), worker.view().report()));
    } else {
      controller.consider(offer.assignment());
    }
  }

  /** Ends the attempt that cannot go on without the message, if there is one. */
  private void failUnreadable(String from, PeerMessage.Unreadable message) {
    if (complaints.size() < MAX_COMPLAINTS && complaints.add(from + " " + message.type())) {
      LOG.error(
          "A message of the type {} from {} cannot be read; do they run the same release?",
          message.type(),
          from);
    }
    RunId run = message.run();
    switch (message.type()) {
      case "Offer" -> {
        if (owners.isOwner(from, run) && !holds(run)) {
          send(
              from,
              new PeerMessage.Finished(
                  run, AttemptOutcome.unreported(JobState.FAILED, name + " cannot read the job")));
        }
      }
      case "Finished", "Declined" -> {
        if (owners.isOwner(name, run)) {
          receive(
              from,
              new PeerMessage.Finished(
                  run,
                  AttemptOutcome.unreported(
                      JobState.LOST, name + " cannot read the report from " + from)));
        }
      }
      default -> {}
    }
  }

  private boolean holds(RunId run) {
    return worker.held().holds(run)
        || controller.describe(run).isPresent()
        || broker.get().flatMap(cloud -> cloud.describe(run)).isPresent();
  }
}
