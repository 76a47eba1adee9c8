#include "tests/cli/shell.h"

TestSuite(arrays, .init = write_garden, .timeout = CLI_TEST_SECONDS);

Test(arrays, each_array_of_a_batch_equals_its_single_request)
{
    python_succeeds(
        "render = 'relightd render garden width=33 height=20 shadows=false '\n"
        "names = ['captured', 'combined', 'depth', 'alpha', 'normal_map', 'median_depth']\n"
        "layers = render + 'camera=all layers=' + ','.join(names)\n"
        "run(layers + ' -o float32.npz')\n"
        "run(layers + ' dtype=float16 format=npz -o - >float16.npz')\n"
        "run(layers + ' dtype=uint8 -o uint8.npz')\n"
        "floats, halves, bytes = (np.load(t + '.npz') for t in ('float32', 'float16', 'uint8'))\n"
        "assert sorted(floats) == sorted(names + ['pose', 'intrinsics'])\n"
        "for name in names:\n"
        "    run(render + 'camera=1 mode=%s -o one.npy' % name)\n"
        "    one = np.load('one.npy')\n"
        "    assert one.any() and np.array_equal(floats[name][1], one), name\n"
        "    assert halves[name].tobytes() == floats[name].astype(np.float16).tobytes(), name\n"
        "    if 'depth' not in name:\n"
        "        run(render + 'camera=1 mode=%s -o one.png' % name)\n"
        "        one = np.array(Image.open('one.png'))\n"
        "        one = one[..., 0] if name == 'alpha' else one\n"
        "    assert bytes[name].dtype == one.dtype and np.array_equal(bytes[name][1], one), name\n"
        "assert np.allclose(floats['pose'][1], [[0, 0, 1, -4], [0, 1, 0, 0], [-1, 0, 0, 0], [0, 0, "
        "0, 1]])\n"
        "assert np.allclose(floats['intrinsics'][1], [[25, 0, 16.5], [0, 25, 10], [0, 0, 1]])\n"
        "run(render + 'camera=all mode=alpha dtype=uint8 background=ffffff -o masks.npy')\n"
        "assert np.array_equal(np.load('masks.npy'), bytes['alpha'])\n"
        "run(render + 'camera=all mode=depth -o %d.npz')\n"
        "assert np.array_equal(np.load('1.npz')['depth'], floats['depth'][1])\n");
}

/* numpy checks each CRC as it reads. */
Test(arrays, frames_that_several_threads_copy_arrive_whole)
{
    python_succeeds(
        "render = 'relightd render garden width=701 height=500 '\n"
        "run(render + 'camera=all layers=captured,normal_map -o a.npz')\n"
        "for name in ('captured', 'normal_map'):\n"
        "    run(render + 'camera=1 mode=%s -o one.npy' % name)\n"
        "    assert np.array_equal(np.load('a.npz')[name][1], np.load('one.npy')), name\n");
}

Test(arrays, an_exr_has_each_layer_under_its_name)
{
    python_succeeds(
        "render = 'relightd render garden width=33 height=20 layers=depth,captured '\n"
        "run(render + '-o a.exr; ' + render + '-o a.npz')\n"
        "arrays, file = np.load('a.npz'), open('a.exr', 'rb').read()\n"
        "names = [b'captured.A', b'captured.B', b'captured.G', b'captured.R', b'depth.Y']\n"
        "assert all(name + b'\\0' in file[:1000] for name in names)\n"
        "rows = np.frombuffer(file[-20 * (8 + 5 * 33 * 4):], '<f4').reshape(20, -1)[:, 2:]\n"
        "planes = rows.reshape(20, 5, 33).transpose(0, 2, 1)\n"
        "assert np.array_equal(planes[..., 3::-1], arrays['captured'])\n"
        "assert np.array_equal(planes[..., 4], arrays['depth'])\n");
}

Test(arrays, frames_that_do_not_stack_are_refused_and_leave_no_file)
{
    fails(2, "relightd render garden keys='[{}, {\"camera\": 1}]' -o a.npz",
          "keys[1]: an array's frames have one size");
    fails(2, RENDER "garden keys='[{}, {\"mode\": \"depth\"}]' -o a.npz", "one mode");
    fails(2, RENDER "layers=depth -o a.png", "layers needs format=npz");
    fails(2, RENDER "layers=depth,dpeth -o a.npz", "dpeth");
    fails(2, RENDER "layers=depth mode=alpha -o a.npz", "conflicts");
    cr_assert_str_eq(succeeds("ls -A | grep -v harness"), "garden\n");
}
