package io.weft.common.security;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.cluster.CredentialFile;
import io.weft.common.cluster.CredentialsBundle;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.ContainerId;
import io.weft.common.rpc.Keyring;
import io.weft.common.testing.Damage;
import io.weft.common.testing.Fuzzer;
import io.weft.common.tls.CertificateAuthority;
import io.weft.common.tls.Trust;
import io.weft.common.web.SignInProof;
import io.weft.proto.ErrorCode;
import io.weft.proto.GrantIdentifier;
import io.weft.proto.Role;
import io.weft.proto.SignedProto;
import io.weft.proto.TokenIdentifier;
import io.weft.proto.VoucherProto;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TokenFuzzTest {
  @Test
  void noDamagedTokenOrGrantPassesForAnotherOrHarmsItsReader(@TempDir Path folder)
      throws Exception {
    Fuzzer.survives(Tokens.class, 30_000, folder);
  }

  @Test
  void norDoesADamagedVoucherOrFileOfCredentials(@TempDir Path folder) throws Exception {
    Fuzzer.survives(Carriers.class, 10_000, folder);
  }

  static final class Carriers implements Fuzzer.Target {
    private final Token token =
        new SigningKey(1, new byte[SigningKey.SECRET_BYTES])
            .issue(TokenIdentifier.newBuilder().setRole(Role.USER).setSubject("ada").build());
    private final SignInProof voucher =
        SignInProof.issue(token, VoucherProto.Purpose.SIGN_IN, "scope", 1);
    private final CredentialsBundle bundle =
        new CredentialsBundle(
            "It",
            Map.of(
                CredentialFile.USER_TOKEN, token.encode(),
                CredentialFile.AUTHORITIES, CertificateAuthority.create("cluster").trust().pem()));

    @Override
    public boolean accepts(Damage damage) throws IOException {
      try {
        if (damage.oneIn(2)) {
          SignInProof spoilt =
              SignInProof.decode(new String(damage.bytes(voucher.encode().getBytes(UTF_8)), UTF_8));
          assertThat(spoilt.isProvedBy(token)).isEqualTo(spoilt.equals(voucher));
        } else {
          byte[] file = damage.bytes(bundle.encode("for ada").getBytes(UTF_8));
          CredentialsBundle spoilt = CredentialsBundle.read(new ByteArrayInputStream(file), "It");
          spoilt
              .get(CredentialFile.USER_TOKEN)
              .ifPresent(text -> Token.decode(text, "It").claims());
          spoilt
              .get(CredentialFile.AUTHORITIES)
              .ifPresent(pem -> Trust.authorities(pem, "It").pem());
        }
        return true;
      } catch (WeftException refusal) {
        return false;
      }
    }
  }

  static final class Tokens implements Fuzzer.Target {
    private static final ContainerId CONTAINER =
        ContainerId.of(new ApplicationId(7, 1).attempt(1), 1, 2);

    private final SigningKey key = new SigningKey(1, new byte[SigningKey.SECRET_BYTES]);
    private final Keyring verifier = Keyring.rootedIn(RootSecrets.of(key));
    private final TokenIdentifier identity =
        TokenIdentifier.newBuilder()
            .setRole(Role.APPLICATION_MASTER)
            .setSubject("ada")
            .setAttempt(CONTAINER.attempt().toProto())
            .setExpiresAtMs(Long.MAX_VALUE)
            .build();
    private final GrantIdentifier grant =
        GrantIdentifier.newBuilder()
            .setContainer(CONTAINER.toProto())
            .setUser("ada")
            .setExpiresAtMs(Long.MAX_VALUE)
            .build();

    @Override
    public boolean accepts(Damage damage) throws IOException {
      try {
        if (damage.oneIn(4)) {
          SignedProto spoilt = damage.message(key.sign(grant));
          assertThat(verifier.verifyGrant(spoilt)).isEqualTo(grant);
        } else {
          Token spoilt = Token.decode(spoil(key.issue(identity), damage));
          var unused = spoilt.claims();
          assertThat(verifier.verify(spoilt)).isEqualTo(identity);
        }
        return true;
      } catch (WeftException refusal) {
        assertThat(refusal.code()).isIn(ErrorCode.UNAUTHENTICATED, ErrorCode.INVALID_GRANT);
        return false;
      }
    }

    private static String spoil(Token token, Damage damage) throws IOException {
      if (damage.oneIn(3)) {
        return new String(damage.bytes(token.encode().getBytes(UTF_8)), UTF_8);
      }
      byte[] signed =
          damage.oneIn(2)
              ? damage.fields(token.signed())
              : damage.bytes(token.signed().toByteArray());
      return "weft1." + Base64.getUrlEncoder().withoutPadding().encodeToString(signed);
    }
  }
}
