package dev.edgewise.node.transport.site;

import static java.util.Objects.requireNonNull;

import io.vertx.core.Completable;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.shareddata.AsyncMap;
import io.vertx.core.shareddata.Counter;
import io.vertx.core.shareddata.Lock;
import io.vertx.core.spi.cluster.ClusterManager;
import io.vertx.core.spi.cluster.NodeInfo;
import io.vertx.core.spi.cluster.NodeListener;
import io.vertx.core.spi.cluster.RegistrationInfo;
import io.vertx.core.spi.cluster.RegistrationListener;
import io.vertx.core.spi.cluster.RegistrationUpdateEvent;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Gives Vert.x a cluster of one node until there is a real one, so that the same event bus serves
 * before and after. For any thread.
 */
final class DeferredCluster implements ClusterManager {
  private record Subscription(String address, RegistrationInfo info) {}

  private final String nodeId = UUID.randomUUID().toString();
  private final Runnable askForCluster;
  private final CompletableFuture<ClusterManager> attached = new CompletableFuture<>();
  private volatile @Nullable Vertx vertx;
  private volatile @Nullable NodeInfo nodeInfo;
  private volatile @Nullable NodeListener nodeListener;
  private volatile RegistrationListener registrationListener = new RegistrationListener() {};
  private volatile boolean active;

  // Both change under this object's lock, so that no subscription is lost between them.
  private final Set<Subscription> subscriptions = new HashSet<>();
  private volatile @Nullable ClusterManager real;

  /** Shared data cannot be moved later, so a use of it asks for the real cluster, and waits. */
  DeferredCluster(Runnable askForCluster) {
    this.askForCluster = askForCluster;
  }

  /**
   * Blocks while it joins a cluster and repeats this node's subscriptions there. The manager must
   * have this one's node id.
   */
  void attach(ClusterManager cluster) {
    cluster.init(requireNonNull(vertx));
    cluster.registrationListener(registrationListener);
    if (nodeListener != null) {
      cluster.nodeListener(nodeListener);
    }
    Future.<Void>future(cluster::join).await();
    Future.<Void>future(done -> cluster.setNodeInfo(requireNonNull(nodeInfo), done)).await();
    Set<Subscription> repeated = Set.of();
    while (!switchIfCurrent(cluster, repeated)) {
      repeated = repeatChanges(cluster, repeated);
    }
    // Vert.x remembers who listens at an address, and has not heard of those who were there first.
    registrationListener.registrationsLost();
    attached.complete(cluster);
  }

  /**
   * Puts back this node's address and subscriptions if the cluster has lost any, and returns
   * whether it had. It blocks, and must follow {@link #attach}.
   */
  boolean restoreLostEntries() {
    ClusterManager cluster = requireNonNull(real);
    boolean hadAddress =
        Future.<NodeInfo>future(answer -> cluster.getNodeInfo(nodeId, answer))
            .transform(answer -> Future.succeededFuture(answer.succeeded()))
            .await();
    if (!hadAddress) {
      Future.<Void>future(done -> cluster.setNodeInfo(requireNonNull(nodeInfo), done)).await();
    }
    Set<Subscription> wanted = currentSubscriptions();
    Set<Subscription> known =
        wanted.stream().filter(each -> isKnown(cluster, each)).collect(Collectors.toSet());
    if (known.equals(wanted)) {
      return !hadAddress;
    }
    // One that is cancelled while it is put back must be taken out again.
    while (!known.equals(currentSubscriptions())) {
      known = repeatChanges(cluster, known);
    }
    return true;
  }

  private static boolean isKnown(ClusterManager cluster, Subscription subscription) {
    return subscription.info.localOnly()
        || Future.<List<RegistrationInfo>>future(
                answer -> cluster.getRegistrations(subscription.address, answer))
            .await()
            .contains(subscription.info);
  }

  private synchronized Set<Subscription> currentSubscriptions() {
    return Set.copyOf(subscriptions);
  }

  /** Fails whoever waits for shared data, now or later, unless it is attached. */
  void giveUp(Throwable why) {
    attached.completeExceptionally(why);
  }

  private synchronized boolean switchIfCurrent(ClusterManager cluster, Set<Subscription> repeated) {
    if (!subscriptions.equals(repeated)) {
      return false;
    }
    real = cluster;
    return true;
  }

  private Set<Subscription> repeatChanges(ClusterManager cluster, Set<Subscription> repeated) {
    Set<Subscription> current = currentSubscriptions();
    List<Future<Void>> changes = new ArrayList<>();
    for (Subscription each : current) {
      if (!repeated.contains(each)) {
        changes.add(Future.future(done -> cluster.addRegistration(each.address, each.info, done)));
      }
    }
    for (Subscription each : repeated) {
      if (!current.contains(each)) {
        changes.add(
            Future.future(done -> cluster.removeRegistration(each.address, each.info, done)));
      }
    }
    Future.all(changes).await();
    return current;
  }

  @Override
  public synchronized void addRegistration(
      String address, RegistrationInfo info, Completable<Void> done) {
    subscriptions.add(new Subscription(address, info));
    if (real != null) {
      real.addRegistration(address, info, done);
    } else {
      announce(address, done);
    }
  }

  @Override
  public synchronized void removeRegistration(
      String address, RegistrationInfo info, Completable<Void> done) {
    subscriptions.remove(new Subscription(address, info));
    if (real != null) {
      real.removeRegistration(address, info, done);
    } else {
      announce(address, done);
    }
  }

  @Override
  public synchronized void getRegistrations(
      String address, Completable<List<RegistrationInfo>> answer) {
    if (real != null) {
      real.getRegistrations(address, answer);
    } else {
      answer.succeed(ownAt(address));
    }
  }

  private void announce(String address, Completable<Void> done) {
    registrationListener.registrationsUpdated(new RegistrationUpdateEvent(address, ownAt(address)));
    done.succeed();
  }

  private List<RegistrationInfo> ownAt(String address) {
    return subscriptions.stream()
        .filter(each -> each.address.equals(address))
        .map(Subscription::info)
        .toList();
  }

  @Override
  public void init(Vertx owner) {
    vertx = owner;
  }

  @Override
  public void join(Completable<Void> done) {
    active = true;
    done.succeed();
  }

  @Override
  public void leave(Completable<Void> done) {
    active = false;
    ClusterManager cluster = real;
    if (cluster != null) {
      cluster.leave(done);
    } else {
      done.succeed();
    }
  }

  @Override
  public boolean isActive() {
    return active;
  }

  @Override
  public String getNodeId() {
    return nodeId;
  }

  @Override
  public List<String> getNodes() {
    ClusterManager cluster = real;
    return cluster != null ? cluster.getNodes() : List.of(nodeId);
  }

  /** Vert.x sets this and the two listeners while it starts, which is before {@link #attach}. */
  @Override
  public void setNodeInfo(NodeInfo own, Completable<Void> done) {
    nodeInfo = own;
    done.succeed();
  }

  @Override
  public void nodeListener(NodeListener listener) {
    nodeListener = listener;
  }

  @Override
  public void registrationListener(RegistrationListener listener) {
    registrationListener = listener;
  }

  @Override
  public @Nullable NodeInfo getNodeInfo() {
    return nodeInfo;
  }

  @Override
  public void getNodeInfo(String node, Completable<NodeInfo> answer) {
    if (node.equals(nodeId)) {
      answer.succeed(nodeInfo);
    } else {
      onceAttached(answer, cluster -> cluster.getNodeInfo(node, answer));
    }
  }

  @Override
  public <K, V> void getAsyncMap(String name, Completable<AsyncMap<K, V>> answer) {
    onceAttached(answer, cluster -> cluster.getAsyncMap(name, answer));
  }

  @Override
  public void getLockWithTimeout(String name, long timeoutMs, Completable<Lock> answer) {
    onceAttached(answer, cluster -> cluster.getLockWithTimeout(name, timeoutMs, answer));
  }

  @Override
  public void getCounter(String name, Completable<Counter> answer) {
    onceAttached(answer, cluster -> cluster.getCounter(name, answer));
  }

  @Override
  public <K, V> Map<K, V> getSyncMap(String name) {
    askForCluster.run();
    return attached.join().getSyncMap(name);
  }

  private void onceAttached(Completable<?> answer, Consumer<ClusterManager> request) {
    askForCluster.run();
    Future.fromCompletionStage(attached).onComplete(request::accept, answer::fail);
  }
}
