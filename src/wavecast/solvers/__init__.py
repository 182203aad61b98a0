"""Helmholtz solves by five-point differences."""

import numpy as np
import scipy.sparse as sp
from scipy.interpolate import RegularGridInterpolator
from scipy.sparse.linalg import splu


def solve(speed, *, spacing, frequency, sources, receivers=None, method="auto", tolerance=1e-3):
    speed = np.asarray(speed, float)
    if speed.ndim == 3:
        kw = dict(spacing=spacing, frequency=frequency, sources=sources, receivers=receivers)
        return np.stack([solve(c, **kw) for c in speed])
    nz, nx = speed.shape
    k = 2 * np.pi * frequency / speed

    def line(n):
        d = sp.diags([-1.0, 1.0], [0, 1], (n - 1, n))
        return d.T @ d / spacing, np.r_[0.5, np.ones(n - 2), 0.5] * spacing

    (kz, wz), (kx, wx) = line(nz), line(nx)
    edge = np.zeros((nz, nx))
    edge[-1] += wx
    edge[:, [0, -1]] += wz[:, None]
    a = sp.kron(kz, sp.diags(wx)) + sp.kron(sp.diags(wz), kx)
    a = (a - sp.diags((k**2 * np.outer(wz, wx) + 1j * k * edge).ravel())).tocsc()[nx:, nx:]
    lu = splu(a, permc_spec="MMD_AT_PLUS_A")
    z, x = np.arange(nz) * spacing, np.arange(nx) * spacing
    out = []
    for sx, sz in np.reshape(sources, (-1, 2)):
        f = np.outer((1 - abs(z - sz) / spacing).clip(0), (1 - abs(x - sx) / spacing).clip(0))
        p = np.r_[np.zeros(nx), lu.solve(f.ravel()[nx:] + 0j)].reshape(nz, nx)
        if receivers is not None:
            at = RegularGridInterpolator((z, x), p, bounds_error=False, fill_value=None)
            p = at(np.asarray(receivers)[:, ::-1])
        out.append(p)
    return np.array(out)
