package dev.edgewise.node.transport.trust;

import java.security.KeyPair;

/** A key pair as it is written to a file. */
public record StoredKey(String privateKey, String publicKey) {
  public static StoredKey generate() {
    return of(Crypto.newKeyPair());
  }

  /** Returns the same key to everyone who has the secret. */
  public static StoredKey derive(byte[] secret) {
    return of(Crypto.keyPairFrom(secret));
  }

  private static StoredKey of(KeyPair pair) {
    return new StoredKey(
        Crypto.text(pair.getPrivate().getEncoded()), Crypto.text(pair.getPublic().getEncoded()));
  }

  public KeyPair toPair() {
    return new KeyPair(Crypto.publicKey(publicKey), Crypto.privateKey(privateKey));
  }

  @Override
  public String toString() {
    return "a key pair";
  }
}
