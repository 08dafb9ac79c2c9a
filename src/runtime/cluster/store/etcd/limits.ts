/** The default of etcd's --max-txn-ops. A nested transaction may have as many as its parent leaves. */
export const MOST_OPERATIONS = 128;
/** Well within the default of --max-request-bytes, 1.5 MiB. */
export const MOST_BYTES = 1024 * 1024;

/** Longer than etcd takes to elect a leader of its own, or than one try at a member that hangs. */
export const PATIENCE_MS = 7000;
export const TRY_MS = 3000;
