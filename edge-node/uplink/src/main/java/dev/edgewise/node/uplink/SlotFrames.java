package dev.edgewise.node.uplink;

import dev.edgewise.learning.uplink.Grant;
import dev.edgewise.learning.uplink.Report;
import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * What passes over a node's slot port, for both ends. Each frame follows its length, and numbers
 * are big-endian. examples/uplink/README.md gives the layout.
 */
public final class SlotFrames {
  public static final int OK = 200;

  /** Above the reports of 64 picos with 64 users each. */
  public static final int MAX_BYTES = 72 << 10;

  private static final List<Grant.Mode> MODES =
      List.of(Grant.Mode.IDLE, Grant.Mode.LOCAL, Grant.Mode.JOINT);
  private static final int USER_BYTES = 4 * Integer.BYTES;

  /** A station's first frame, as JSON. It names the picos in the order of every later frame. */
  public record Hello(String token, List<String> picos) {
    public Hello {
      UplinkMessages.required("token", token);
      UplinkMessages.required("picos", picos);
    }
  }

  public record Reports(long slot, int withinMicros, List<Report> reports) {
    /** Throws an {@link IllegalArgumentException} unless the frame holds that many, and no more. */
    static Reports read(ByteBuf in, int picos) {
      need(in, Long.BYTES + Integer.BYTES);
      long slot = in.readLong();
      int withinMicros = in.readInt();
      List<Report> reports = new ArrayList<>(picos);
      while (in.isReadable()) {
        reports.add(readReport(in));
      }
      if (reports.size() != picos) {
        throw new IllegalArgumentException(
            "the frame has %d reports, for %d picos".formatted(reports.size(), picos));
      }
      return new Reports(slot, withinMicros, reports);
    }

    public void write(ByteBuf out) {
      out.writeLong(slot).writeInt(withinMicros);
      for (Report report : reports) {
        out.writeInt(report.backhaul()).writeInt(report.drain()).writeInt(report.users().size());
        for (Report.User user : report.users()) {
          out.writeInt(user.queue())
              .writeInt(user.arrivals())
              .writeInt(user.local())
              .writeInt(user.joint());
        }
      }
    }
  }

  /** What follows the status {@link #OK} in the answer to {@link Reports}. */
  public record Grants(long slot, List<Grant> grants) {
    public static Grants read(ByteBuf in) {
      long slot = in.readLong();
      List<Grant> grants = new ArrayList<>();
      while (in.isReadable()) {
        grants.add(new Grant(MODES.get(in.readInt()), in.readInt(), in.readInt()));
      }
      return new Grants(slot, grants);
    }

    public void write(ByteBuf out) {
      out.writeLong(slot);
      for (Grant grant : grants) {
        out.writeInt(MODES.indexOf(grant.mode())).writeInt(grant.user()).writeInt(grant.packets());
      }
    }
  }

  private SlotFrames() {}

  /** Writes a frame into an empty buffer, behind its length. */
  public static ByteBuf frame(ByteBuf out, Consumer<ByteBuf> content) {
    content.accept(out.writeInt(0));
    return out.setInt(0, out.writerIndex() - Integer.BYTES);
  }

  private static Report readReport(ByteBuf in) {
    need(in, 3 * Integer.BYTES);
    int backhaul = in.readInt();
    int drain = in.readInt();
    long count = in.readUnsignedInt();
    need(in, count * USER_BYTES);
    Report.User[] users = new Report.User[(int) count];
    for (int user = 0; user < users.length; user++) {
      users[user] = new Report.User(in.readInt(), in.readInt(), in.readInt(), in.readInt());
    }
    return new Report(List.of(users), backhaul, drain);
  }

  private static void need(ByteBuf in, long bytes) {
    if (in.readableBytes() < bytes) {
      throw new IllegalArgumentException("the frame ends in the middle of a report");
    }
  }
}
