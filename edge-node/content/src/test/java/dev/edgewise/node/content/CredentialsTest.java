package dev.edgewise.node.content;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.edgewise.cache.store.Chunk;
import dev.edgewise.node.model.node.AllowList;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Which credentials reach a server, and what a node says when they do not serve. */
@Timeout(60)
class CredentialsTest {
  @TempDir Path directory;
  private final Map<String, String> environment = new HashMap<>();
  private final OriginClient client = new OriginClient(new Proxies(environment));
  private final List<GuardedOrigin> guarded = new ArrayList<>();
  private final List<String> allowed = new ArrayList<>();
  private MockOrigin server;

  @BeforeEach
  void start() throws IOException {
    server = new MockOrigin();
    allowed.add(server.base());
  }

  @AfterEach
  void stop() {
    client.close();
    server.close();
  }

  private Path guard(
      String path, String tenant, Function<SecretFile, Credential> kind, String secret)
      throws IOException {
    Path file = Files.writeString(directory.resolve("secret" + guarded.size()), secret);
    guarded.add(
        new GuardedOrigin(
            AllowList.Guard.of(server.base() + path, List.of(tenant)),
            kind.apply(new SecretFile(file))));
    return file;
  }

  private byte[] read(String tenant, String url) {
    OriginAccess access =
        new OriginAccess(
            "a",
            AllowList.of(allowed).with(guarded.stream().map(GuardedOrigin::guard).toList()),
            guarded,
            elsewhere -> false);
    Chunk first =
        new HttpOrigin(
                access.admit(new ContentSource.Url(url, null, tenant)),
                new Redirects(client, access, ClockReading::now),
                millis -> {})
            .read(0, null, () -> 0);
    return first.bytes();
  }

  @Test
  void basicSendsTheUserAndPasswordInUtf8() throws IOException {
    guard("/lab", "lab", Credential.Basic::new, "test:123£\n");
    MockOrigin.Resource data = server.serve("/lab/data", 10);
    data.authorization = "Basic dGVzdDoxMjPCow==";

    assertThat(read("lab", data.url)).isEqualTo(data.content);
  }

  @Test
  void refusedTokenNamesItsFileAndTheNextOneIsUsedAtOnce() throws IOException {
    Path file = guard("/lab", "lab", Credential.Bearer::new, "hunter1");
    MockOrigin.Resource data = server.serve("/lab/data", 10);
    data.authorization = "Bearer hunter2";

    assertThatThrownBy(() -> read("lab", data.url))
        .hasMessageContaining("status 401; check that the token in " + file)
        .hasMessageNotContaining("hunter");
    Files.delete(file);
    assertThatThrownBy(() -> read("lab", data.url)).hasMessageEndingWith(file + " does not exist");
    Files.writeString(file, "hunter2");
    assertThat(read("lab", data.url)).isEqualTo(data.content);
  }

  @Test
  void refusalOfAnOpenUrlPointsToTheSetting() {
    MockOrigin.Resource data = server.serve("/data", 10);
    data.status = 403;

    assertThatThrownBy(() -> read("lab", data.url))
        .hasMessageContainingAll("403", "cache.credentials");
  }

  @Test
  void longestPrefixWinsAndThenTheEntryThatNamesTheTenant() throws IOException {
    guard("/data", "lab", Credential.Bearer::new, "lab");
    guard("/data", "*", Credential.Bearer::new, "all");
    guard("/data/raw", "*", Credential.Bearer::new, "raw");
    MockOrigin.Resource data = server.serve("/data", 10);

    read("lab", data.url + "/x");
    read("shop", data.url + "/x");
    read("lab", data.url + "/raw/x");

    assertThat(data.authorizations()).containsExactly("Bearer lab", "Bearer all", "Bearer raw");
  }

  @Test
  void anotherTenantIsRefusedWithoutARequest() throws IOException {
    guard("/lab", "lab", Credential.Bearer::new, "token");
    MockOrigin.Resource data = server.serve("/lab/data", 10);

    assertThatThrownBy(() -> read("shop", data.url)).hasMessageContaining("a has no credentials");
    assertThat(data.requests).isEmpty();
  }

  @Test
  void pathsThatLeaveThePrefixGetNone() throws IOException {
    guard("/lab", "lab", Credential.Bearer::new, "token");
    MockOrigin.Resource any = server.serve("/", 10);

    Stream.of(
            "/labs/x", "/lab/../x", "/lab/%2e%2E/x", "/lab/..%2Fx", "/lab%2Fx", "/lab/%252e%252e/x")
        .forEach(path -> read("lab", server.base() + path));

    assertThat(any.authorizations()).hasSize(6).containsOnly("none");
  }

  @Test
  void eachUrlOfARedirectGetsOnlyItsOwn() throws IOException {
    guard("/lab", "lab", Credential.Bearer::new, "first");
    guard("/archive", "lab", Credential.Bearer::new, "second");
    try (MockOrigin mirror = new MockOrigin()) {
      allowed.add(mirror.base());
      MockOrigin.Resource end = mirror.serve("/lab/data", 10);
      List<MockOrigin.Resource> chain =
          List.of(
              server.serve("/lab/data", 0).redirectTo("/archive/data"),
              server.serve("/archive/data", 0).redirectTo("/open/data"),
              server.serve("/open/data", 0).redirectTo(end.url),
              end);

      assertThat(read("lab", chain.get(0).url)).isEqualTo(end.content);
      assertThat(chain)
          .flatMap(MockOrigin.Resource::authorizations)
          .containsExactly("Bearer first", "Bearer second", "none", "none");
    }
  }

  @Test
  void redirectIsNotFollowedIntoAPrefixFromAnOpenUrlOrForAnotherTenant() throws IOException {
    guard("/lab", "lab", Credential.Bearer::new, "lab");
    guard("/shop", "shop", Credential.Bearer::new, "shop");
    MockOrigin.Resource data = server.serve("/lab/data", 10);

    assertThatThrownBy(() -> read("lab", server.serve("/open", 0).redirectTo(data.url).url))
        .hasMessageEndingWith("which needs credentials; ask for that URL itself");
    assertThatThrownBy(() -> read("shop", server.serve("/shop", 0).redirectTo(data.url).url))
        .hasMessageContaining("no credentials of this tenant's for " + data.url);
    assertThat(data.requests).isEmpty();
  }

  @Test
  void urlWithItsOwnPasswordIsSentWithThat() throws IOException {
    guard("/lab", "lab", Credential.Bearer::new, "token");
    MockOrigin.Resource data = server.serve("/lab/data", 10);

    read("lab", data.url.replace("//", "//a:b@"));

    assertThat(data.authorizations()).containsExactly("Basic YTpi");
  }

  @Test
  void proxyIsNotShownThem() throws IOException {
    guard("/lab", "lab", Credential.Bearer::new, "token");
    MockOrigin.Resource data = server.serve("/lab/data", 10);
    try (MockOrigin proxy = new MockOrigin()) {
      MockOrigin.Resource proxied = proxy.serve("/", 10);
      environment.put("http_proxy", proxy.base());

      assertThatThrownBy(() -> read("lab", data.url))
          .hasMessageEndingWith("add 127.0.0.1 to no_proxy");
      environment.put("no_proxy", "127.0.0.1");
      assertThat(read("lab", data.url)).isEqualTo(data.content);
      assertThat(proxied.requests).isEmpty();
    }
  }

  @Test
  void refusalByS3ShowsItsCodeAndNothingElseOfItsBody() throws IOException {
    guard(
        "/lab",
        "lab",
        file -> new Credential.S3(file, "eu-west-1"),
        "AWS_ACCESS_KEY_ID=id\nAWS_SECRET_ACCESS_KEY=key\nAWS_SESSION_TOKEN=hunter2");
    MockOrigin.Resource data = server.serve("/lab/data", 0);
    data.status = 400;
    data.errorBody =
        "<Error><Code>ExpiredToken</Code><Token-0>hunter2</Token-0></Error>".getBytes(UTF_8);

    assertThatThrownBy(() -> read("lab", data.url))
        .hasMessageContainingAll("400 (ExpiredToken); check the keys", "eu-west-1", "clock")
        .hasMessageNotContaining("hunter2");
    assertThat(data.requests.get(0).getRequestHeaders().get("X-Amz-Security-Token"))
        .containsExactly("hunter2");
  }

  @Test
  void guardedKeyIsSharedWithNoOtherTenantAndNoOpenRead() {
    for (String url : List.of("https://h/x", "https://h/x?v=1")) {
      for (String sha256 : new String[] {null, "0".repeat(64)}) {
        assertThat(new ContentSource.Url(url, sha256, "lab", true).key())
            .isNotIn(
                new ContentSource.Url(url, sha256, "shop", true).key(),
                new ContentSource.Url(url, sha256, "lab").key(),
                new ContentSource.Url(url, sha256, "shop").key(),
                new ContentSource.Url(url, sha256, null).key());
      }
    }
  }
}
