package io.weft.rm.apps;

import com.google.protobuf.ByteString;
import io.weft.common.containers.ContainerVariables;
import io.weft.common.ids.AttemptId;
import io.weft.common.ids.Endpoint;
import io.weft.proto.AttemptIdProto;
import io.weft.proto.MasterBootstrap;
import io.weft.proto.Renewal;
import io.weft.proto.Role;
import io.weft.proto.SecretStatus;
import io.weft.proto.SignedProto;
import io.weft.proto.StartMaster;
import io.weft.proto.TokenIdentifier;
import io.weft.rm.containers.Container;
import io.weft.rm.keys.KeyRegistry;
import io.weft.rm.nodes.Node;
import io.weft.rm.scheduler.User;
import io.weft.rm.term.Term;
import java.util.Collection;

/** Issues the tokens that one attempt calls with, and those that its clients call it with. */
final class TokenIssuer {
  private final Term term;
  private final KeyRegistry keys;
  private final AttemptId attempt;
  private final AttemptIdProto attemptProto;
  private final String user;

  /** The same for all that is signed within a millisecond, which may be hundreds of grants. */
  private ByteString masterIdentity = ByteString.EMPTY;

  private long identityDatedMs;

  TokenIssuer(Term term, KeyRegistry keys, AttemptId attempt, String user) {
    this.term = term;
    this.keys = keys;
    this.attempt = attempt;
    this.attemptProto = attempt.toProto();
    this.user = user;
  }

  StartMaster launch(Container master, ApplicationRecord record) {
    MasterBootstrap bootstrap =
        MasterBootstrap.newBuilder()
            .setAttempt(attemptProto)
            .setUser(user)
            .addAllResourceManagers(
                term.resourceManagers().stream().map(Endpoint::toString).toList())
            .setStanding(term.standing().get())
            .setToken(masterToken())
            .setAttemptKey(keys.attemptKey(attempt).toProto())
            .setLastAttempt(record.attemptsLeft() <= 1)
            .setClusterDir(term.clusterDirectory().toString())
            .setQueue(record.submission().getQueue())
            .setSubmittedAtMs(record.proto().getSubmittedAtMs())
            .setNode(master.node().address())
            .setResources(master.grant().getResources())
            .setSizing(record.submission().getSizing())
            .build();
    return StartMaster.newBuilder()
        .setGrant(master.grant())
        .setSpec(
            record.submission().getMaster().toBuilder()
                .putSecrets(ContainerVariables.MASTER_SECRET, bootstrap.toByteString()))
        .build();
  }

  /** For the ApplicationMaster's calls to the ResourceManager. */
  SignedProto masterToken() {
    return keys.signing().issue(masterIdentity()).signed();
  }

  /** Messages merge when they are joined, which saves encoding the identity for each grant. */
  ByteString identityTowards(Node node) {
    long revokedAtMs = keys.revokedAtMs(node.id());
    ByteString ofNode =
        revokedAtMs == 0
            ? ByteString.EMPTY
            : TokenIdentifier.newBuilder().setNodeRevokedAtMs(revokedAtMs).build().toByteString();
    return masterIdentity().concat(ofNode);
  }

  /** Replaces the tokens that the ApplicationMaster has for the ResourceManager and for nodes. */
  Renewal renewal(Collection<Container> held) {
    Renewal.Builder renewal =
        Renewal.newBuilder()
            .setToken(masterToken())
            .setAttemptKey(keys.attemptKey(attempt).toProto())
            .putAllNodesRevokedAtMs(keys.nodesRevokedAtMs())
            .setLastRevocationAtMs(keys.lastRevocationAtMs());
    for (Node node : held.stream().map(Container::node).distinct().toList()) {
      SignedProto token = node.key().issue(identityTowards(node)).signed();
      renewal.addNodeTokens(
          Renewal.NodeToken.newBuilder().setNode(node.id().toProto()).setToken(token));
    }
    if (keys.secretStage() == SecretStatus.Stage.RETIRING) {
      for (Container container : held) {
        renewal.addGrants(
            Renewal.SignedGrant.newBuilder()
                .setContainer(container.grant().getContainer())
                .setSigned(container.node().key().sign(container.grant())));
      }
    }
    return renewal.build();
  }

  /** For a client's calls to the ApplicationMaster. */
  SignedProto clientToken(User client, ApplicationRights rights) {
    TokenIdentifier.Builder identity =
        TokenIdentifier.newBuilder()
            .setRole(client.administrator() ? Role.ADMINISTRATOR : Role.USER)
            .setSubject(client.name())
            .setReadOnly(!rights.include(ApplicationRights.MODIFY))
            .setApplication(attempt.application().toProto());
    return keys.attemptKey(attempt).issue(keys.derived(identity)).signed();
  }

  private ByteString masterIdentity() {
    long nowMs = term.wallMs();
    if (masterIdentity.isEmpty() || identityDatedMs != nowMs) {
      identityDatedMs = nowMs;
      masterIdentity =
          keys.forMaster(
                  TokenIdentifier.newBuilder()
                      .setRole(Role.APPLICATION_MASTER)
                      .setSubject(user)
                      .setApplication(attemptProto.getApplication())
                      .setAttempt(attemptProto))
              .toByteString();
    }
    return masterIdentity;
  }
}
