package dev.edgewise.node.core.secret;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.SecretInfo;
import dev.edgewise.api.internal.SecretValue;
import dev.edgewise.node.core.catalogue.CatalogueSync;
import dev.edgewise.node.core.peers.PeerCalls;
import dev.edgewise.node.core.peers.Peers;
import dev.edgewise.node.core.port.Belongings;
import dev.edgewise.node.core.port.Journal;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.Refusals;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.core.port.Sealer;
import dev.edgewise.node.model.catalogue.Version;
import dev.edgewise.node.model.journal.Notes;
import dev.edgewise.node.model.node.NodeProfile;
import dev.edgewise.node.model.run.Assignment;
import dev.edgewise.node.model.secret.SecretCatalogue;
import dev.edgewise.node.model.secret.SecretQueries;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Puts, lists and removes tenants' secrets, and finds those that a job names. On the loop. */
public final class Secrets {
  /** What it is built from. A node is trusted unless it has been revoked. */
  public record Parts(
      Loop loop,
      Journal journal,
      Sealer sealer,
      Peers peers,
      PeerCalls calls,
      Predicate<String> trusted) {}

  private final Loop loop;

  private final NodeProfile self;
  private final Vault vault;
  private final ValueTransfers values;
  private final CatalogueSync<SecretCatalogue> sync;
  private final SecretHandover handover;
  private @Nullable String closedBecause;
  private BiConsumer<String, Runnable> afterPut = (tenant, done) -> done.run();

  public Secrets(Parts parts) {
    loop = parts.loop();

    self = parts.peers().self();
    vault = new Vault(parts.journal(), parts.sealer());
    values = new ValueTransfers(loop, parts.peers(), parts.calls(), vault, parts.trusted());
    sync =
        new CatalogueSync<>(
            loop,
            parts.peers(),
            parts.calls(),
            vault.catalogues(),
            new CatalogueSync.Questions<>(
                SecretQueries.PROTOCOL, SecretQueries.Compare::new, SecretQueries.Merge::new),
            merged -> {
              vault.save(merged);
              values.renew(merged.tenant());
            });
    parts
        .calls()
        .serveAtOnce(
            SecretQueries.Compare.class, query -> sync.compare(query.tenant(), query.digests()));
    parts
        .calls()
        .serve(SecretQueries.Merge.class, (query, merged) -> sync.merge(query.catalogue(), merged));
    handover = new SecretHandover(parts.peers(), parts.calls(), vault, sync, this::checkOpen);
  }

  public void recover(Notes notes) {
    vault.recover(notes);
  }

  /** Call it about once a second. */
  public void tick() {
    sync.tick();
    values.tick();
  }

  public void sessionStarted(String node) {
    sync.sessionStarted(node);
  }

  /** Keeps no further secret from now on, since the node is going. */
  public void close(String reason) {
    closedBecause = reason;
  }

  public Belongings belongings() {
    return handover;
  }

  /** Answers once the value is on this node's disk, and every node in reach knows of it. */
  public void put(String tenant, String name, SecretValue value, Reply<SecretInfo.Changed> reply) {
    change(
        tenant,
        name,
        unreachable -> {
          checkOpen();
          vault.catalogues().checkRoom(tenant, name, self.store());
          Version version = vault.catalogue(tenant).nextVersion(self.store(), loop.wallTime());
          vault.keep(tenant, new SecretCatalogue.Entry(name, version, self.name(), 0), value);
        },
        reply.after(
            (SecretInfo.Changed changed) -> afterPut.accept(tenant, () -> reply.ok(changed))));
  }

  /** Has a put wait for a step, which gets the tenant and calls back. */
  public void onPut(BiConsumer<String, Runnable> step) {
    afterPut = step;
  }

  /** Answers once this node has the values that another keeps: one tenant's, or with null all. */
  public void copyKeptBy(String keeper, @Nullable String tenant, Reply<Boolean> here) {
    List<Vault.Key> missing =
        vault.keptBy(keeper, tenant).filter(key -> !vault.holds(key)).toList();
    Reply.forAll(missing, values::fetch, here);
  }

  /**
   * Answers for the values of a dead keeper from now on, so that this node's standby copies them in
   * turn.
   */
  public void becomeKeeper(String dead) {
    for (Vault.Key key : vault.keptBy(dead, null).toList()) {
      SecretCatalogue.Entry own = vault.entry(key).orElseThrow().movedTo(self.name());
      vault.value(key).ifPresent(value -> vault.keep(key.tenant(), own, value));
    }
  }

  public void remove(String tenant, String name, Reply<SecretInfo.Changed> reply) {
    change(
        tenant,
        name,
        unreachable -> {
          if (vault.current(tenant, name).isEmpty()) {
            throw unknown(404, tenant, name, unreachable);
          }
          vault.remove(tenant, name);
        },
        reply);
  }

  /** Lists one tenant's secrets, or with a null tenant all. */
  public void list(@Nullable String tenant, Reply<SecretInfo.Listing> reply) {
    sync.refresh(
        tenant,
        reply.mapping(
            unreachable ->
                new SecretInfo.Listing(
                    vault.catalogues().all(tenant).flatMap(Secrets::describe).toList(),
                    unreachable)));
  }

  /**
   * Answers if the tenant has every secret that the job names. The refusal is retryable if a node
   * that is out of reach may know better. The reply may come from inside this call.
   */
  public void checkNames(String tenant, JobSpec job, Reply<Boolean> known) {
    if (firstUnknown(tenant, job).isEmpty()) {
      known.ok(true);
      return;
    }
    sync.refresh(
        tenant,
        known.after(
            unreachable ->
                firstUnknown(tenant, job)
                    .map(name -> unknown(400, tenant, name, unreachable))
                    .ifPresentOrElse(known::refuse, () -> known.ok(true))));
  }

  /**
   * Brings the values of an attempt's secrets here. Its home is asked first, so that a worker that
   * was away does not use a value that the home knows to be old.
   */
  void gather(Assignment attempt, Reply<Boolean> here) {
    Runnable proceed =
        () ->
            checkNames(attempt.tenant(), attempt.spec(), here.after(known -> fetch(attempt, here)));
    sync.with(attempt.home(), attempt.tenant(), Reply.always(proceed));
  }

  boolean exists(String tenant, String name) {
    return vault.current(tenant, name).isPresent();
  }

  /** Returns a secret's current value, if this node holds it. */
  public Optional<SecretValue> held(String tenant, String name) {
    return vault.current(tenant, name).flatMap(vault::value);
  }

  private void fetch(Assignment attempt, Reply<Boolean> here) {
    List<Vault.Key> keys =
        attempt.spec().secrets().values().stream()
            .distinct()
            .map(name -> vault.current(attempt.tenant(), name).orElseThrow())
            .toList();
    Reply.forAll(keys, values::fetch, here);
  }

  private void change(
      String tenant, String name, Consumer<List<String>> edit, Reply<SecretInfo.Changed> reply) {
    sync.change(
        tenant,
        edit,
        reply.mapping(unreachable -> new SecretInfo.Changed(tenant, name, unreachable)));
  }

  private void checkOpen() {
    if (closedBecause != null) {
      throw new EdgewiseException(503, self.name() + " takes no secrets: " + closedBecause);
    }
  }

  private Optional<String> firstUnknown(String tenant, JobSpec job) {
    return job.secrets().values().stream().filter(name -> !exists(tenant, name)).findFirst();
  }

  private static EdgewiseException unknown(
      int status, String tenant, String name, List<String> unreachable) {
    return unreachable.isEmpty()
        ? new EdgewiseException(
            status,
            "the tenant %s has no secret '%s'; 'edgewise secret list' shows those that it has"
                .formatted(tenant, name))
        : new EdgewiseException(
            503,
            "no node in reach knows the secret '%s', and there is no answer from %s"
                .formatted(name, Refusals.someOf(unreachable)));
  }

  private static Stream<SecretInfo> describe(SecretCatalogue catalogue) {
    return catalogue.entries().stream()
        .map(
            entry ->
                new SecretInfo(
                    catalogue.tenant(), entry.name(), entry.version().putAt(), entry.keeper()));
  }
}
