/** The default of etcd's --max-txn-ops. A nested transaction may have as many as its parent leaves. */
export const MOST_OPERATIONS = 128;
/** Well within the default of --max-request-bytes, 1.5 MiB. */
export const MOST_BYTES = 1024 * 1024;
