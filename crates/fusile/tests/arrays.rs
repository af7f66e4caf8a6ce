//! The Rust spellings of indices, reductions and new arrays. Values are tested from Python.

use fusile::{
    Array, DType, Device, ErrorKind, GridOrder, Index, Reduction, Result, arange, full, linspace,
    meshgrid, s, zeros,
};

fn counting() -> Result<Array> {
    arange(0, 12, 1, (DType::Int32, Device::named("cpu")?))?.reshape(&[3, -1])
}

#[test]
fn the_index_macro_reads_like_python() -> Result<()> {
    let x = counting()?;
    assert_eq!(x.slice(s![1..-1, ..;-2])?.to_vec::<i32>()?, [7, 5]);
    assert_eq!(
        x.slice(s![Index::Ellipsis, -1, Index::NewAxis])?.shape(),
        [3, 1]
    );
    x.slice(s![..2, 1..])?.assign(-1)?;
    assert_eq!(x.slice_axis(1, 1)?.to_vec::<i32>()?, [-1, -1, 9]);
    assert_eq!(x.slice(s![3]).unwrap_err().kind(), ErrorKind::Index);
    Ok(())
}

#[test]
fn reductions_take_axes_or_options() -> Result<()> {
    let x = counting()?;
    assert_eq!(x.sum(..)?.item()?, 66i64.into());
    assert_eq!(x.sum([0, 1])?.item()?, 66i64.into());
    assert_eq!(x.max(-1)?.to_vec::<i32>()?, [3, 7, 11]);
    let floor = x.max(Reduction::over(1).keepdims(true).initial(5))?;
    assert_eq!(
        (floor.shape(), floor.to_vec::<i32>()?),
        (&[3, 1][..], vec![5, 7, 11])
    );
    Ok(())
}

#[test]
fn new_arrays_can_be_like_another() -> Result<()> {
    let x = counting()?;
    assert_eq!(full(&[2], 2.9, &x)?.to_vec::<i32>()?, [2, 2]);
    let line = linspace(0.0, 1.0, 3, (DType::Float32, x.device()))?;
    let grids = meshgrid(&[&line, &zeros(&[2], &x)?], GridOrder::Cartesian)?;
    assert_eq!(grids[0].to_vec::<f32>()?, [0.0, 0.5, 1.0, 0.0, 0.5, 1.0]);
    Ok(())
}
