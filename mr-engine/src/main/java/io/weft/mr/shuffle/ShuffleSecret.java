package io.weft.mr.shuffle;

import com.google.common.hash.Hashing;
import com.google.protobuf.ByteString;
import io.weft.proto.mr.FetchRequest;
import io.weft.proto.mr.SignedFetch;
import java.security.MessageDigest;
import java.security.SecureRandom;

/**
 * The key that lets a job's reducers fetch its map output. Every container of the job is launched
 * with these bytes as its service data for {@link #SERVICE_NAME}. All attempts of a job must use
 * the same secret, or a later one could not fetch what an earlier one's maps wrote.
 */
public record ShuffleSecret(ByteString bytes) {
  /** The shuffle service's key in a launch's service data, and in a node's endpoints. */
  public static final String SERVICE_NAME = "mapreduce_shuffle";

  private static final int SECRET_BYTES = 32;

  public static ShuffleSecret generate() {
    byte[] secret = new byte[SECRET_BYTES];
    new SecureRandom().nextBytes(secret);
    return new ShuffleSecret(ByteString.copyFrom(secret));
  }

  SignedFetch sign(FetchRequest request) {
    ByteString message = request.toByteString();
    return SignedFetch.newBuilder()
        .setRequest(message)
        .setSignature(ByteString.copyFrom(hmac(message)))
        .build();
  }

  boolean hasSigned(SignedFetch fetch) {
    return !bytes.isEmpty()
        && MessageDigest.isEqual(hmac(fetch.getRequest()), fetch.getSignature().toByteArray());
  }

  private byte[] hmac(ByteString message) {
    return Hashing.hmacSha256(bytes.toByteArray()).hashBytes(message.toByteArray()).asBytes();
  }

  @Override
  public String toString() {
    return "a shuffle secret";
  }
}
