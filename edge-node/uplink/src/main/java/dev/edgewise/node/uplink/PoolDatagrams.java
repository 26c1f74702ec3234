package dev.edgewise.node.uplink;

import dev.edgewise.learning.uplink.internal.Allotment;
import dev.edgewise.learning.uplink.internal.Share;
import dev.edgewise.learning.uplink.internal.Stake;
import dev.edgewise.node.transport.trust.SiteKey;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/**
 * Stakes and shares as bytes, signed with a key for one life of one owner. For one thread at a
 * time.
 */
final class PoolDatagrams {
  private static final String ALGORITHM = "HmacSHA256";
  private static final int TAG_BYTES = 32;
  private static final byte STAKE = 1;
  private static final byte SHARE = 2;
  private static final int MOST_FIXED_BYTES = 40;

  private final Mac mac;

  PoolDatagrams(SiteKey key, String life) {
    try {
      mac = Mac.getInstance(ALGORITHM);
      mac.init(new SecretKeySpec(key.subkey("permit pool " + life), ALGORITHM));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  ByteBuffer write(Stake stake) {
    ByteBuffer out =
        begin(STAKE, stake.advantages().size())
            .putLong(stake.group())
            .putLong(stake.sequence())
            .putLong(stake.slot())
            .putLong(stake.patience())
            .putInt(stake.permits());
    stake.advantages().forEach(out::putDouble);
    return sign(out);
  }

  ByteBuffer write(Share share) {
    Allotment allotment = share.allotment();
    return sign(
        begin(SHARE, 0)
            .putLong(share.group())
            .putLong(share.sequence())
            .putInt(allotment.permits())
            .putDouble(allotment.lowestIn())
            .putDouble(allotment.highestOut())
            .put((byte) (share.shared() ? 1 : 0)));
  }

  Optional<Stake> readStake(byte[] datagram) {
    return verify(datagram, STAKE)
        .map(
            in ->
                new Stake(
                    in.getLong(),
                    in.getLong(),
                    in.getLong(),
                    in.getLong(),
                    in.getInt(),
                    advantages(in)));
  }

  Optional<Share> readShare(byte[] datagram) {
    return verify(datagram, SHARE)
        .map(
            in ->
                new Share(
                    in.getLong(),
                    in.getLong(),
                    new Allotment(in.getInt(), in.getDouble(), in.getDouble()),
                    in.get() != 0));
  }

  private static List<Double> advantages(ByteBuffer in) {
    List<Double> advantages = new ArrayList<>(in.remaining() / Double.BYTES);
    while (in.hasRemaining()) {
      advantages.add(in.getDouble());
    }
    return advantages;
  }

  private static ByteBuffer begin(byte kind, int advantages) {
    return ByteBuffer.allocate(MOST_FIXED_BYTES + advantages * Double.BYTES + TAG_BYTES).put(kind);
  }

  private ByteBuffer sign(ByteBuffer out) {
    mac.update(out.duplicate().flip());
    return out.put(mac.doFinal()).flip();
  }

  private Optional<ByteBuffer> verify(byte[] datagram, byte kind) {
    int signed = datagram.length - TAG_BYTES;
    if (signed < 1 || datagram[0] != kind) {
      return Optional.empty();
    }
    mac.update(datagram, 0, signed);
    return MessageDigest.isEqual(
            mac.doFinal(), Arrays.copyOfRange(datagram, signed, datagram.length))
        ? Optional.of(ByteBuffer.wrap(datagram, 1, signed - 1))
        : Optional.empty();
  }
}
