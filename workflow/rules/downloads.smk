"""Data sets of fields that come from users' own files."""

# Both make FIELD_SHARD. Only the first matches an entry with a file.
ruleorder: file_solutions > solutions


# The file is no input, because its checksum is a setting: an edit reruns this, a new date does not.
rule file_solutions:
    """Copy one shard of samples from an HDF5 or MAT file."""
    output:
        shard=directory(FIELD_SHARD),
    log:
        LOGS + "/file_solutions/{fields}/{shard}.log",
    wildcard_constraints:
        fields=one_of(name for name, entry in plan.config.field_datasets.items() if entry.file),
    params:
        settings=tracked(lambda fields, shard: for_shard(sweeps.data(fields).shard(), shard)),
        arguments=untracked(file=lambda w: str(sweeps.data(w.fields).file.path)),
    resources:
        **LIMITS,
    shell:
        STAGE
