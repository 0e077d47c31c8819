package io.weft.bridge.records;

import com.google.protobuf.ByteString;
import io.weft.common.config.Settings;
import io.weft.common.config.SettingsFiles;
import io.weft.proto.AttemptIdProto;
import org.apache.hadoop.security.token.SecretManager;
import org.apache.hadoop.security.token.Token;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.security.client.ClientToAMTokenIdentifier;
import org.apache.hadoop.yarn.security.client.ClientToAMTokenSecretManager;

/**
 * Under Kerberos, what a client shows to a master such as Tez's. The master checks it with Hadoop's
 * code, so Hadoop's code makes it.
 */
public final class ClientToAmTokens {
  private ClientToAmTokens() {}

  /** A site may have chosen another hash for the tokens' passwords. */
  public static void configure(Settings settings) {
    SecretManager.update(SettingsFiles.toHadoop(settings));
  }

  /** The client fills in the service. */
  public static org.apache.hadoop.yarn.api.records.Token issue(
      AttemptIdProto attempt, String user, ByteString key) {
    ApplicationAttemptId id = YarnIds.toYarn(attempt);
    return HadoopTokens.asRecord(
        new Token<>(
            new ClientToAMTokenIdentifier(id, user),
            new ClientToAMTokenSecretManager(id, key.toByteArray())));
  }
}
