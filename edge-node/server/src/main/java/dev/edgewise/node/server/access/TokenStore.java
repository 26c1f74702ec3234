package dev.edgewise.node.server.access;

import static java.util.Objects.requireNonNull;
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
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** Issues and revokes tokens: for a whole fleet at its coordinator, else for one node. */
public final class TokenStore {
  private static final int MAX_TOKENS = 1_000;

  private record Stored(List<TokenGrant> grants) {}

  /** Applies an edit to the tokens off the loop, one at a time, and puts the result in force. */
  public interface Storage {
    Future<?> edit(UnaryOperator<List<TokenGrant>> edit);
  }

  private final PrivateFile<Stored> file;
  private final Context context;
  private final List<TokenGrant> atStart;
  private Storage storage =
      edit -> Future.failedFuture(new EdgewiseException(503, "the node is starting"));

  /** Blocks to read its file. */
  public TokenStore(Path keyDirectory, Context context) {
    this.file = fileIn(keyDirectory);
    this.context = context;
    this.atStart = storedIn(keyDirectory);
  }

  /** Blocks to read the tokens that a node has issued. */
  public static List<TokenGrant> storedIn(Path keyDirectory) {
    return fileIn(keyDirectory).read().map(Stored::grants).orElse(List.of());
  }

  private static PrivateFile<Stored> fileIn(Path keyDirectory) {
    return new PrivateFile<>(keyDirectory.resolve("tokens.json"), Stored.class);
  }

  /** Keeps the tokens in its file, and hands them over now and after each change. */
  public void publishTo(Consumer<List<TokenGrant>> inForce) {
    inForce.accept(atStart);
    storage =
        edit ->
            context
                .executeBlocking(
                    () ->
                        file.write(
                                new Stored(
                                    edit.apply(file.read().map(Stored::grants).orElse(List.of()))))
                            .grants())
                .onSuccess(inForce::accept);
  }

  /** Leaves the tokens to a fleet's roster, their only record there. */
  public void keepIn(Storage roster) {
    storage = roster;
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

  private <T> Future<T> change(Function<List<TokenGrant>, T> edit) {
    AtomicReference<T> result = new AtomicReference<>();
    return storage
        .edit(
            grants -> {
              List<TokenGrant> edited = new ArrayList<>(grants);
              result.set(edit.apply(edited));
              return List.copyOf(edited);
            })
        .map(inForce -> requireNonNull(result.get()));
  }
}
