package io.weft.bridge.records;

import com.google.protobuf.ByteString;
import io.weft.common.delegation.CredentialsFormat;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.security.SigningKey;
import io.weft.common.security.Token;
import io.weft.common.testing.Damage;
import io.weft.common.testing.Fuzzer;
import io.weft.proto.TokenIdentifier;
import java.nio.file.Path;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.security.Credentials;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HadoopTokenFuzzTest {
  @Test
  void anyFileOfHadoopsTokensIsReadOrClearlyRefused(@TempDir Path folder) throws Exception {
    Fuzzer.survives(TokenFiles.class, 5000, folder);
  }

  static final class TokenFiles implements Fuzzer.Target {
    private final byte[] file;

    TokenFiles() {
      Token master =
          new SigningKey(1, new byte[SigningKey.SECRET_BYTES])
              .issue(
                  TokenIdentifier.newBuilder()
                      .setAttempt(new ApplicationId(7, 1).attempt(1).toProto())
                      .build());
      Credentials credentials = new Credentials();
      credentials.addToken(new Text("master"), HadoopTokens.forMaster(master.signed()));
      credentials.addSecretKey(new Text("shuffle"), new byte[20]);
      file = CredentialsFormat.write(credentials).toByteArray();
    }

    @Override
    public boolean accepts(Damage damage) {
      try {
        CredentialsFormat.write(CredentialsFormat.read(ByteString.copyFrom(damage.bytes(file))));
        return true;
      } catch (WeftException refusal) {
        return false;
      }
    }
  }
}
