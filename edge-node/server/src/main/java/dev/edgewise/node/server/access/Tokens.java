package dev.edgewise.node.server.access;

import static java.util.Objects.requireNonNull;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.internal.Admin;
import dev.edgewise.api.internal.AuditEntry;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.model.run.RunId;
import dev.edgewise.node.transport.fleet.TokenGrant;
import dev.edgewise.node.transport.trust.Crypto;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Checks a request's bearer token: that it is valid, has the role, and is within its rate. */
public final class Tokens {
  public static final String DEFAULT_TENANT = "default";

  private static final String SCHEME = "Bearer ";

  private record Holder(
      String id, @Nullable String note, Admin.Role role, String tenant, RateLimit rate) {}

  private final Loop loop;
  private final int requestsPerSecond;
  private final String adminDigest;
  private final Map<String, RunId> workersByDigest = new HashMap<>();
  private Map<String, Holder> byDigest;
  private List<TokenGrant> grants = List.of();

  /** The node's own admin token is valid besides any that are issued, and cannot be revoked. */
  public Tokens(String adminToken, int requestsPerSecond, Loop loop) {
    this.loop = loop;
    this.requestsPerSecond = requestsPerSecond;
    this.adminDigest = Crypto.digest(adminToken);
    this.byDigest =
        Map.of(
            adminDigest,
            new Holder(
                AuditEntry.Actor.NODE_TOKEN,
                null,
                Admin.Role.ADMIN,
                DEFAULT_TENANT,
                new RateLimit(requestsPerSecond)));
  }

  /** Replaces the issued tokens. */
  public void accept(List<TokenGrant> issued) {
    Map<String, Holder> next =
        new HashMap<>(Map.of(adminDigest, requireNonNull(byDigest.get(adminDigest))));
    for (TokenGrant grant : issued) {
      next.put(
          grant.digest(),
          byDigest.getOrDefault(
              grant.digest(),
              new Holder(
                  grant.info().id(),
                  grant.info().note(),
                  grant.info().role(),
                  grant.info().tenant(),
                  new RateLimit(requestsPerSecond))));
    }
    byDigest = next;
    grants = issued;
  }

  public List<Admin.TokenInfo> issued() {
    return grants.stream().map(TokenGrant::info).toList();
  }

  /** Takes the value of an {@code Authorization} header, and throws a 401 unless it is valid. */
  public void check(@Nullable String authorization) {
    if (!workersByDigest.containsKey(digestOf(authorization))) {
      holder(authorization);
    }
  }

  /** Returns whether the token with which a caller came has been revoked since. */
  public boolean isRevoked(Caller caller) {
    String id = caller.actor().token();
    return !id.equals(AuditEntry.Actor.NO_TOKEN)
        && byDigest.values().stream().noneMatch(holder -> holder.id().equals(id));
  }

  /** Returns a token with which one worker of a gang can use its barrier, and nothing else. */
  public String issueForBarrier(RunId worker) {
    String token = "ewb_" + Crypto.newSecret();
    workersByDigest.put(Crypto.digest(token), worker);
    return token;
  }

  public void withdraw(String barrierToken) {
    workersByDigest.remove(Crypto.digest(barrierToken));
  }

  /** Returns the worker whose barrier token this is, or throws a 401 or a 403. */
  public RunId worker(@Nullable String authorization) {
    RunId worker = workersByDigest.get(digestOf(authorization));
    if (worker == null) {
      holder(authorization);
      throw new EdgewiseException(403, "the barrier takes a gang worker's EDGEWISE_BARRIER_TOKEN");
    }
    return worker;
  }

  /** Like {@link #check}, and throws a 403 or a 429 if the token may not do this now. */
  public Caller authorize(@Nullable String authorization, Action action, Caller.Channel channel) {
    if (authorization == null && channel.equals(Caller.Channel.PROCESS)) {
      // Code in this process can do whatever the node can, as a handler does.
      return new Caller(
          new AuditEntry.Actor(
              AuditEntry.Actor.NO_TOKEN,
              null,
              Admin.Role.ADMIN,
              DEFAULT_TENANT,
              channel.name(),
              null));
    }
    Holder holder = holder(authorization);
    if (holder.role().compareTo(action.leastRole) < 0) {
      throw new EdgewiseException(
          403,
          "this needs a token with the role %s, and this one has %s"
              .formatted(action.leastRole.label(), holder.role().label()));
    }
    if (action != Action.CANCEL && !holder.rate().tryTake(loop.nowMicros())) {
      throw new EdgewiseException(
          429,
          "this token is past its limit of %d requests a second (limits.requestsPerSecond)"
              .formatted(requestsPerSecond));
    }
    return new Caller(
        new AuditEntry.Actor(
            holder.id(),
            holder.note(),
            holder.role(),
            holder.tenant(),
            channel.name(),
            channel.address()));
  }

  private Holder holder(@Nullable String authorization) {
    String digest = digestOf(authorization);
    Holder holder = byDigest.get(digest);
    if (holder == null) {
      throw workersByDigest.containsKey(digest)
          ? new EdgewiseException(403, "this token is for the barrier only")
          : new EdgewiseException(401, "this node does not accept that token");
    }
    return holder;
  }

  // Looked up by digest, so the time that this takes says nothing of any token.
  private static String digestOf(@Nullable String authorization) {
    if (authorization == null
        || !authorization.regionMatches(true, 0, SCHEME, 0, SCHEME.length())) {
      throw new EdgewiseException(401, "send the header 'Authorization: Bearer TOKEN'");
    }
    return Crypto.digest(authorization.substring(SCHEME.length()).strip());
  }
}
