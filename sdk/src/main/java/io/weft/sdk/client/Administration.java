package io.weft.sdk.client;

import io.weft.common.ids.NodeId;
import io.weft.proto.AdminServiceGrpc;
import io.weft.proto.AdminServiceGrpc.AdminServiceBlockingStub;
import io.weft.proto.Candidate;
import io.weft.proto.DescribeKeysRequest;
import io.weft.proto.DescribeSecretRequest;
import io.weft.proto.DrainNodeRequest;
import io.weft.proto.ElectionServiceGrpc;
import io.weft.proto.GetGroupsRequest;
import io.weft.proto.GetLeaderRequest;
import io.weft.proto.HandOverRequest;
import io.weft.proto.KeyServiceGrpc;
import io.weft.proto.KeyServiceGrpc.KeyServiceBlockingStub;
import io.weft.proto.KeyState;
import io.weft.proto.LabelNodesRequest;
import io.weft.proto.NodeReport;
import io.weft.proto.RefreshAccessRequest;
import io.weft.proto.RefreshNodesRequest;
import io.weft.proto.RefreshQueuesRequest;
import io.weft.proto.RefreshQueuesResponse;
import io.weft.proto.ResourcesProto;
import io.weft.proto.RetireOldSecretRequest;
import io.weft.proto.Revocation;
import io.weft.proto.RotateKeysRequest;
import io.weft.proto.SecretStatus;
import io.weft.proto.ShareLabelsRequest;
import io.weft.proto.UpdateNodeResourceRequest;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** The calls that need an administrator's token. Each change is stored before it returns. */
public final class Administration {
  private final RetryingCalls calls;

  Administration(RetryingCalls calls) {
    this.calls = calls;
  }

  /** Reads the queue files again. After an error nothing has changed. */
  public RefreshQueuesResponse refreshQueues() {
    return call(stub -> stub.refreshQueues(RefreshQueuesRequest.getDefaultInstance()));
  }

  /** Reads the administrators, gateways and service ACLs again, and forgets the groups. */
  public void refreshAccess() {
    call(stub -> stub.refreshAccess(RefreshAccessRequest.getDefaultInstance()));
  }

  /** As the ResourceManager sees them. Users may ask for their own. */
  public List<String> groupsOf(String user) {
    GetGroupsRequest request = GetGroupsRequest.newBuilder().setUser(user).build();
    return call(stub -> stub.getGroups(request)).getGroupsList();
  }

  /** Reads the include and exclude lists again. */
  public List<NodeReport> refreshNodes(RefreshNodesRequest request) {
    return call(stub -> stub.refreshNodes(request)).getNodesList();
  }

  /** A drained node takes no new containers, but stays in the cluster. */
  public NodeReport setDrained(NodeId node, boolean drained) {
    DrainNodeRequest request =
        DrainNodeRequest.newBuilder().setNode(node.toProto()).setDrained(drained).build();
    return call(stub -> stub.drainNode(request));
  }

  /** Without a capacity, the node goes back to what it offers by itself. */
  public NodeReport resize(NodeId node, Optional<ResourcesProto> capacity) {
    UpdateNodeResourceRequest.Builder request =
        UpdateNodeResourceRequest.newBuilder().setNode(node.toProto());
    capacity.ifPresent(request::setCapacity);
    return call(stub -> stub.updateNodeResource(request.build()));
  }

  /** Gives each host, or node as host:port, its label. An empty label removes it. */
  public List<NodeReport> label(Map<String, String> labels) {
    LabelNodesRequest request = LabelNodesRequest.newBuilder().putAllLabels(labels).build();
    return call(stub -> stub.labelNodes(request)).getNodesList();
  }

  /** Says of each label whether its nodes lend their idle room, and returns those nodes. */
  public List<NodeReport> share(Map<String, Boolean> labels) {
    ShareLabelsRequest request = ShareLabelsRequest.newBuilder().putAllShared(labels).build();
    return call(stub -> stub.shareLabels(request)).getNodesList();
  }

  /** The generations of keys in use, and the revocations. */
  public KeyState keys() {
    return callKeys(stub -> stub.describeKeys(DescribeKeysRequest.getDefaultInstance()));
  }

  /** Returns once the new keys sign. */
  public KeyState rotateKeys() {
    return callKeys(stub -> stub.rotateKeys(RotateKeysRequest.getDefaultInstance()));
  }

  public KeyState revoke(Revocation revocation) {
    return callKeys(stub -> stub.revoke(revocation));
  }

  /** How far the replacement of the root secret has come. */
  public SecretStatus rootSecret() {
    return callKeys(stub -> stub.describeSecret(DescribeSecretRequest.getDefaultInstance()));
  }

  /** Without {@code force}, it is refused while a node or an application needs the old secret. */
  public SecretStatus retireOldSecret(boolean force) {
    RetireOldSecretRequest request = RetireOldSecretRequest.newBuilder().setForce(force).build();
    return callKeys(stub -> stub.retireOldSecret(request));
  }

  private <T> T callKeys(Function<KeyServiceBlockingStub, T> call) {
    return calls.call(channel -> call.apply(KeyServiceGrpc.newBlockingStub(channel)));
  }

  /** The ResourceManager that leads, once one does. Any user may ask. */
  public Candidate leader() {
    return calls.call(
        channel ->
            ElectionServiceGrpc.newBlockingStub(channel)
                .getLeader(GetLeaderRequest.getDefaultInstance()));
  }

  /** Returns once the leader has stepped down. Its successor may still be taking over. */
  public void handOver(HandOverRequest request) {
    calls.call(channel -> ElectionServiceGrpc.newBlockingStub(channel).handOver(request));
  }

  private <T> T call(Function<AdminServiceBlockingStub, T> call) {
    return calls.call(channel -> call.apply(AdminServiceGrpc.newBlockingStub(channel)));
  }
}
