#define LENGTH 24

__kernel void editdistance(__global int *restrict out, __global const uchar *restrict a,
                           __global const uchar *restrict b, const int n) {
    const idx pair = get_global_id(0);
    if (pair >= n) return;
    int row[LENGTH + 1];
    for (idx j = 0; j <= LENGTH; j++) row[j] = j;
    for (idx i = 0; i < LENGTH; i++) {
        const uchar letter = a[pair * LENGTH + i];
        int diagonal = row[0];
        row[0] = i + 1;
        for (idx j = 0; j < LENGTH; j++) {
            const int replaced = diagonal + (letter != b[pair * LENGTH + j]);
            diagonal = row[j + 1];
            row[j + 1] = min(replaced, min(row[j], diagonal) + 1);
        }
    }
    out[pair] = row[LENGTH];
}
