package dev.edgewise.node.transport.site;

import static dev.edgewise.node.transport.TestRoster.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hazelcast.client.HazelcastClient;
import com.hazelcast.client.config.ClientConfig;
import com.hazelcast.config.Config;
import com.hazelcast.config.JoinConfig;
import com.hazelcast.config.SerializationConfig;
import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.internal.partition.PartitionStateVersionMismatchException;
import com.hazelcast.map.IMap;
import com.hazelcast.nio.serialization.genericrecord.GenericRecord;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.node.model.codec.Codec;
import dev.edgewise.node.model.node.BoardEntry;
import dev.edgewise.node.transport.trust.SiteKey;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** What a member refuses, although its port asks for no credential. Both are the test's own. */
@Timeout(180)
class OpenPortTest {
  private static final SiteKey KEY = SiteKey.derive(UUID.randomUUID().toString(), "here");

  private static HazelcastInstance member;
  private static HazelcastInstance outsider;

  record Unlisted(int value) implements Serializable {}

  /** Hazelcast would rebuild this by reflection, as it is not {@link Serializable}. */
  public record Plain(int value) {}

  @BeforeAll
  static void start() {
    member = Hazelcast.newHazelcastInstance(settings("member", List.of()));
    Config unfiltered =
        settings("outsider", List.of(address())).setSerializationConfig(new SerializationConfig());
    outsider = Hazelcast.newHazelcastInstance(unfiltered);
    eventually(() -> assertThat(member.getCluster().getMembers()).hasSize(2));
  }

  @AfterAll
  static void stop() {
    outsider.shutdown();
    member.shutdown();
  }

  @Test
  void onlyListedClassesAreDeserialized() {
    IMap<String, Object> sent = outsider.getMap("values");
    sent.set("listed", new IllegalStateException("fine"));
    sent.set("ours", new Unlisted(1));
    sent.set("the JDK's", new Random(1));
    sent.set("plain", new Plain(1));
    IMap<String, Object> received = member.getMap("values");

    assertThat(received.get("listed")).isInstanceOf(IllegalStateException.class);
    assertThat(received.get("plain")).as("left as data").isInstanceOf(GenericRecord.class);
    for (String key : List.of("ours", "the JDK's")) {
      assertThatThrownBy(() -> received.get(key), key).hasStackTraceContaining("is not allowed");
    }
  }

  @Test
  void theRefusalOfAMigrationIsRead() {
    outsider.getMap("answers").set("stale", new PartitionStateVersionMismatchException(1, 2));

    assertThat(member.getMap("answers").get("stale"))
        .isInstanceOf(PartitionStateVersionMismatchException.class);
  }

  @Test
  void clientProtocolIsNotServed() {
    ClientConfig client = new ClientConfig().setClusterName(member.getConfig().getClusterName());
    client.setProperty("hazelcast.logging.type", "none");
    client
        .getNetworkConfig()
        .addAddress(address())
        .setConnectionTimeout(2_000)
        .getAutoDetectionConfig()
        .setEnabled(false);
    client
        .getConnectionStrategyConfig()
        .getConnectionRetryConfig()
        .setClusterConnectTimeoutMillis(0);

    assertThatThrownBy(() -> HazelcastClient.newHazelcastClient(client).shutdown())
        .hasMessageContaining("Unable to connect to any cluster");
  }

  @Test
  void boardPassesOverWhatTheSiteDidNotSignAndReadsOn() {
    IMap<String, Object> map = outsider.getMap(Board.MAP);
    Set<String> read = ConcurrentHashMap.newKeySet();
    List<String> signed = IntStream.range(0, 20).mapToObj(number -> "signed-" + number).toList();
    Map.of(
            "unsigned",
            Codec.encode(entry("unsigned")),
            "foreign",
            encrypt(SiteKey.derive("another secret", "here"), Board.MAP, "foreign"),
            "renamed",
            encrypt(KEY, Board.MAP, "original"),
            "moved",
            encrypt(KEY, Board.MAP + ".other", "moved"),
            "text",
            "no entry",
            "object",
            new Unlisted(1))
        .forEach((name, value) -> map.set(name, value, 1, TimeUnit.HOURS));
    outsider.getMap(Board.MAP).set(new Unlisted(2), new byte[1], 1, TimeUnit.HOURS);
    signed.forEach(name -> map.set(name, encrypt(KEY, Board.MAP, name), 1, TimeUnit.HOURS));

    try (Board<BoardEntry> board =
        new Board<>(
            CompletableFuture.completedFuture(member),
            "member",
            KEY,
            Board.MAP,
            BoardEntry.class)) {
      board.start(entry -> read.add(entry.profile().name()));
      eventually(
          () -> {
            board.publish(entry("own"));
            assertThat(read).containsAll(signed);
          });
    }

    assertThat(read).doesNotContain("unsigned", "foreign", "original", "moved");
  }

  @Test
  void hazelcastLooksOnlyWhereItIsTold() {
    Config config =
        HazelcastSettings.of(new Site.Settings("n", "s", KEY, "127.0.0.1", 0, false, 0, List.of()));

    for (JoinConfig join :
        List.of(config.getAdvancedNetworkConfig().getJoin(), config.getNetworkConfig().getJoin())) {
      assertThat(join.getMulticastConfig().isEnabled()).isFalse();
      assertThat(join.isAutoDetectionEnabled()).isFalse();
    }
    assertThat(config.getProperty("hazelcast.phone.home.enabled")).isEqualTo("false");
    assertThat(config.getProperty("hazelcast.socket.bind.any")).isEqualTo("false");
  }

  private static byte[] encrypt(SiteKey key, String board, String writer) {
    return key.encrypt(Codec.encode(entry(writer)), board + "/" + writer);
  }

  private static BoardEntry entry(String name) {
    return Wire.mapper().convertValue(Map.of("profile", Map.of("name", name)), BoardEntry.class);
  }

  private static Config settings(String name, List<String> members) {
    return HazelcastSettings.of(
        new Site.Settings(name, name, KEY, "127.0.0.1", 0, false, 0, members));
  }

  private static String address() {
    return "127.0.0.1:" + member.getCluster().getLocalMember().getSocketAddress().getPort();
  }
}
