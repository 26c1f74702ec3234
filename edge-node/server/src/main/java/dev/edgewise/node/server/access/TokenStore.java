package dev.edgewise.node.server.access;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.internal.Admin;
import dev.edgewise.node.support.PrivateFile;
import dev.edgewise.node.transport.fleet.TokenGrant;
import dev.edgewise.node.transport.trust.Crypto;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Issues and revokes tokens: for a whole fleet at its coordinator, else for one node. */
public final class TokenStore {
  private static final int MAX_TOKENS = 1_000;

  private record Stored(List<TokenGrant> grants) {}

  private final PrivateFile<Stored> file;
  private final Context context;
  private volatile List<TokenGrant> grants;
  private Function<List<TokenGrant>, Future<?>> publisher = unused -> Future.succeededFuture();

  /** Blocks to read its file. */
  public TokenStore(Path keyDirectory, Context context) {
    this.file = fileIn(keyDirectory);
    this.context = context;
    this.grants = storedIn(keyDirectory);
  }

  /** Blocks to read the tokens that a node has issued. */
  public static List<TokenGrant> storedIn(Path keyDirectory) {
    return fileIn(keyDirectory).read().map(Stored::grants).orElse(List.of());
  }

  private static PrivateFile<Stored> fileIn(Path keyDirectory) {
    return new PrivateFile<>(keyDirectory.resolve("tokens.json"), Stored.class);
  }

  /** Names what puts the tokens in force, and calls it now and after each change. */
  public Future<?> publishTo(Function<List<TokenGrant>, Future<?>> inForce) {
    publisher = inForce;
    return inForce.apply(grants);
  }

  public Future<Admin.NewToken> create(Admin.TokenRequest request) {
    String token = "ewt_" + Crypto.newSecret();
    String digest = Crypto.digest(token);
    Admin.TokenInfo info =
        new Admin.TokenInfo(
            digest.substring(0, 12),
            request.role(),
            requireNonNullElse(request.tenant(), Tokens.DEFAULT_TENANT),
            request.note(),
            Instant.now().truncatedTo(ChronoUnit.SECONDS));
    return change(
        all -> {
          if (all.size() >= MAX_TOKENS) {
            throw new EdgewiseException(
                409, "the limit of " + MAX_TOKENS + " tokens is reached; revoke some");
          }
          all.add(new TokenGrant(digest, info));
          return new Admin.NewToken(token, info);
        });
  }

  /** Returns what the token was. */
  public Future<Admin.TokenInfo> revoke(String id) {
    return change(
        all -> {
          TokenGrant revoked =
              all.stream()
                  .filter(grant -> grant.info().id().equals(id))
                  .findFirst()
                  .orElseThrow(
                      () ->
                          new EdgewiseException(
                              404, "no token has that id; 'edgewise token list' shows them"));
          all.remove(revoked);
          return revoked.info();
        });
  }

  // The context runs these one at a time.
  private <T> Future<T> change(Function<List<TokenGrant>, T> edit) {
    return context
        .executeBlocking(
            () -> {
              List<TokenGrant> edited = new ArrayList<>(grants);
              T result = edit.apply(edited);
              grants = file.write(new Stored(List.copyOf(edited))).grants();
              return result;
            })
        .compose(result -> publisher.apply(grants).map(result));
  }
}
