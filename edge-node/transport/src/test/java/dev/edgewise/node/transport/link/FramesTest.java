package dev.edgewise.node.transport.link;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.dataformat.cbor.databind.CBORMapper;
import dev.edgewise.node.model.codec.Codec;
import dev.edgewise.node.transport.fleet.Membership;
import dev.edgewise.node.transport.fleet.Roster;
import dev.edgewise.node.transport.tunnel.Segment;
import io.vertx.core.buffer.Buffer;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Pins what is on a link, since the next release must be able to read it. */
class FramesTest {
  @Test
  void everyMessageKeepsItsTagAndTheOrderOfItsComponents() throws IOException {
    byte[] bytes = {1};
    Roster.Signed roster = new Roster.Signed("r", "s");
    Roster.Contact contact = new Roster.Contact("l", "c", List.of("h"));
    List<LinkMessage> messages =
        List.of(
            new LinkMessage.Heartbeat(
                1,
                new LinkMessage.Neighbours(Set.of("new"), Set.of("old")),
                new LinkMessage.DialReport("a", null),
                "signer"),
            new LinkMessage.NewRoster(roster),
            new LinkMessage.Direct(bytes),
            new LinkMessage.Relayed("from", "to", true, new Segment(7, true, false, bytes)),
            new LinkMessage.Chunk(true, bytes),
            new LinkMessage.Ack(1),
            new LinkMessage.Announce(contact),
            new LinkMessage.Enrol("secret", "name", "site", "key", contact, true),
            new LinkMessage.Enrolled(new Membership("a", "s", roster), null),
            new LinkMessage.Refused("why"));

    StringBuilder shown = new StringBuilder();
    for (LinkMessage message : messages) {
      Buffer frame = Frames.encode(message);
      assertThat(Frames.decode(frame.slice(4, frame.length())).orElseThrow())
          .usingRecursiveComparison()
          .isEqualTo(message);
      shown.append(frame.getByte(4));
      shown.append(new CBORMapper().readTree(frame.getBytes(5, frame.length()))).append('\n');
    }

    assertThat(messages).hasSameSizeAs(LinkMessage.class.getPermittedSubclasses());
    assertThat(shown.toString())
        .isEqualTo(
            """
            2["Heartbeat",[1,[["new"],["old"]],["a",null],"signer"]]
            2["NewRoster",[{"roster":"r","signature":"s"}]]
            2["Direct",["AQ=="]]
            2["Relayed",["from","to",true,[7,true,false,"AQ=="]]]
            2["Chunk",[true,"AQ=="]]
            2["Ack",[1]]
            2["Announce",[{"link":"l","cluster":"c","hosts":["h"]}]]
            2["Enrol",["secret","name","site","key",{"link":"l","cluster":"c","hosts":["h"]},true]]
            2["Enrolled",[{"authority":"a","siteSecret":"s","roster":{"roster":"r","signature":"s"}},null]]
            2["Refused",["why"]]
            """);
  }

  @Test
  void whatALaterReleaseAddsIsSkipped() {
    assertThat(decode(2, "Ack", List.of(5, "more"))).isEqualTo(new LinkMessage.Ack(5));
    assertThat(decode(2, "Novel", List.of(5))).isNull();
    assertThat(decode(3, "Ack", List.of(5))).isNull();
  }

  private static LinkMessage decode(int version, String tag, List<Object> components) {
    return Frames.decode(
            Buffer.buffer()
                .appendByte((byte) version)
                .appendBytes(Codec.encode(List.of(tag, components))))
        .orElse(null);
  }

  @Test
  void messagesWithFewerOrMoreComponentsAreRead() {
    Roster.Contact nowhere = new Roster.Contact(null, null, List.of());

    assertThat(decode("Enrol", "secret", "name", "site", "key", nowhere))
        .hasValue(new LinkMessage.Enrol("secret", "name", "site", "key", nowhere, false));
    assertThat(decode("Heartbeat", 1, null, null))
        .hasValue(new LinkMessage.Heartbeat(1, null, null, null));
    assertThat(decode("Heartbeat", 1, null, null, "signer", "later"))
        .hasValue(new LinkMessage.Heartbeat(1, null, null, "signer"));
  }

  private static Optional<LinkMessage> decode(String tag, Object... components) {
    return Codec.tryDecode(
        Codec.encode(List.of(tag, Arrays.asList(components))), LinkMessage.class);
  }
}
